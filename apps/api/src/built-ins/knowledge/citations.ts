import type { JsonObject } from '@penstock/protocol';

import type { Call } from '../built-in-tool.ts';

export interface Quotation {
  source: { type: 'file' | 'note'; id: string; name: string };
  text: string;
  score?: number;
  metadata?: JsonObject;
}

/** One `source` event for each document. The audit learns which they were, and not their text. */
export async function cite(
  quotations: Quotation[],
  { listener, detail, signal }: Call,
): Promise<void> {
  const sources = [...new Map(quotations.map(({ source }) => [source.id, source])).values()];
  for (const type of ['file', 'note']) {
    const ids = sources.filter((source) => source.type === type).map(({ id }) => id);
    if (ids.length > 0) detail[`${type}_ids`] = ids;
  }
  for (const source of sources) {
    signal.throwIfAborted();
    const own = quotations.filter((one) => one.source.id === source.id);
    const label = { [`${source.type}_id`]: source.id, name: source.name, source: source.name };
    const data = {
      source,
      document: own.map(({ text }) => text),
      metadata: own.map(({ metadata }) => ({ ...label, ...metadata })),
      distances: own.flatMap(({ score }) => score ?? []),
    };
    await listener({ event: { type: 'source', data } });
  }
}
