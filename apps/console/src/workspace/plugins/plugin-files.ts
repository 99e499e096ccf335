import { z } from 'zod';

const record = z.object({
  id: z.string().toLowerCase(),
  name: z.string().optional(),
  content: z.string(),
  meta: z.object({ description: z.string().nullish() }).nullish(),
});
const entry = z.union([
  record,
  z.object({ function: record }).transform((wrapper) => wrapper.function),
  z.object({ tool: record }).transform((wrapper) => wrapper.tool),
]);

export type Entry = z.infer<typeof record> & { name: string };

export function idFor(name: string): string {
  return name
    .toLowerCase()
    .replaceAll(/\P{XID_Continue}+/gu, '_')
    .replaceAll(/^_+|_+$/g, '')
    .replace(/^\d/, '_$&');
}

/** The plugins in an export, or the one in a source file. A file never says who gets access. */
export function entriesIn(fileName: string, text: string): Entry[] {
  if (!/\.json$/i.test(fileName)) {
    const name = fileName.replace(/\.\w+$/, '');
    return [{ id: idFor(name), name, content: text }];
  }
  const entries = z
    .array(entry)
    .min(1)
    .parse([JSON.parse(text)].flat());
  return entries.map((one) => ({ ...one, name: one.name || one.id }));
}
