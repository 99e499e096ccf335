import type { Form } from '../../api/client.ts';

export type Entry = Form<'/api/v1/models/import'>['models'][number];

/** The presets in an export. A file never says who gets access, and the server checks the rest. */
export function presetsIn(text: string): Entry[] {
  const records = [JSON.parse(text)].flat() as (Entry & { info?: Entry })[];
  return records.map((record) => {
    // Open WebUI's list of models has each preset under `info`.
    const { id, name, base_model_id, meta, params } = record.info ?? record;
    if (!id || !params) throw new TypeError('Not a preset');
    return { id, name, base_model_id, meta, params };
  });
}
