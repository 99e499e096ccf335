import { jsonObject } from '@penstock/protocol';
import { z } from 'zod';

const wrapper = z.union([
  z.object({ function: jsonObject }).transform((entry) => entry.function),
  z.object({ tool: jsonObject }).transform((entry) => entry.tool),
]);

export const exportedPlugin = z.object({ id: z.string(), content: z.string() });

/** Open WebUI's community site wraps each record as `{function: …}` or `{tool: …}`. */
export function unwrapped(entry: unknown): unknown {
  return wrapper.safeParse(entry).data ?? entry;
}

/** An export file holds a list of records, or just one. */
export function entriesOfExport(document: unknown): unknown[] {
  return [document].flat().map(unwrapped);
}
