import { isDeepStrictEqual } from 'node:util';

import { Injectable } from '@nestjs/common';
import { type Actor, type AuditEvent, AuditLog } from '@penstock/audit';
import { type ModelList, pipelinePolicy } from '@penstock/protocol';
import { z } from 'zod';

import { SealedSettings } from '../configuration/sealed-settings.ts';
import { revise } from '../http/revisions.ts';

const NAME = 'pipelines';

/** A filter or a model on a Pipelines server. */
const pipeline = z.object({
  id: z.string(),
  isFilter: z.boolean(),
  /** The models that a filter applies to. */
  targets: z.array(z.string()),
  priority: z.number(),
});
export type Pipeline = z.infer<typeof pipeline>;

export const pipelineChoices = pipelinePolicy.partial();
export type PipelineChoices = z.infer<typeof pipelineChoices>;

const serverRecord = z.object({
  /** As the server last listed them. Null once it has answered as some other kind of server. */
  pipelines: z.array(pipeline).nullable(),
  policies: z.array(z.object({ id: z.string(), choices: pipelineChoices })),
});
export type ServerRecord = z.infer<typeof serverRecord>;

/** By the connection's URL, so that removing and adding it again changes no policy. */
const records = z.record(z.string(), serverRecord);

const listed = z
  .object({
    type: z.string().catch('pipe'),
    pipelines: z.array(z.string()).catch([]),
    priority: z.number().catch(0),
  })
  .catch({ type: 'pipe', pipelines: [], priority: 0 });

export function pipelinesIn(models: ModelList): Pipeline[] {
  return models.map(({ id, pipeline: facts }) => {
    const { type, pipelines: targets, priority } = listed.parse(facts);
    return { id, isFilter: type === 'filter', targets, priority };
  });
}

/** What is known of each Pipelines server. It is stored, so that its filters outlast an outage. */
@Injectable()
export class PipelinesRecords {
  constructor(
    private readonly stored: SealedSettings,
    private readonly audit: AuditLog,
  ) {}

  async all(): Promise<Record<string, ServerRecord | undefined>> {
    return (await this.stored.read(NAME, records)).value;
  }

  remember(url: string, pipelines: Pipeline[] | null): Promise<void> {
    const filters = pipelines?.filter(({ isFilter }) => isFilter) ?? [];
    const event = { action: 'pipeline.discover', actor: null, detail: { url, filters } };
    return this.change(url, event, (record) => ({ ...record, pipelines }));
  }

  choose(
    url: string,
    id: string,
    edit: (choices: PipelineChoices) => PipelineChoices,
    by: { actor: Actor; detail: object },
  ): Promise<void> {
    const detail = { url, pipeline_id: id, ...by.detail };
    return this.change(
      url,
      { action: 'pipeline.update_policy', actor: by.actor, detail },
      (record) => {
        const own = record.policies.find((one) => one.id === id);
        const others = record.policies.filter((one) => one !== own);
        return { ...record, policies: [...others, { id, choices: edit(own?.choices ?? {}) }] };
      },
    );
  }

  private change(
    url: string,
    event: AuditEvent,
    edit: (record: ServerRecord) => ServerRecord,
  ): Promise<void> {
    return revise(async () => {
      const { value, seal } = await this.stored.read(NAME, records);
      const before = value[url] ?? { pipelines: null, policies: [] };
      const after = edit(before);
      if (isDeepStrictEqual(before, after)) return;
      await this.audit.change(event, (tx) =>
        this.stored.write(tx, NAME, { ...value, [url]: after }, seal),
      );
    });
  }
}
