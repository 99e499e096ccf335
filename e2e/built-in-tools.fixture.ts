import { callTools, type Client, type Penstock, say } from '@penstock/testing';
import { expect, vi } from 'vitest';

/** Has the model make one call, and gives the answer together with what the model read. */
export async function use(
  penstock: Penstock,
  user: Client,
  name: string,
  given: object,
  fields: object,
) {
  penstock.model.script(callTools({ name, arguments: given }), say('Done.'));
  const answer = await user.chat('Go', { stream: true, include_events: true, ...fields });
  const { content } = penstock.model.requests.at(-1)!.body.messages.at(-1);
  return { ...answer, result: JSON.parse(content) };
}

/** Waits until no file of a knowledge base is pending, and gives each one's state by its name. */
export async function ingested(owner: Client, id: string) {
  const pending = `/api/v1/knowledge/${id}/files/pending`;
  await vi.waitFor(async () => expect(await owner.get(pending)).toEqual([]), { timeout: 45_000 });
  const { items } = await owner.get(`/api/v1/knowledge/${id}/files`);
  return Object.fromEntries(
    items.map((file: any) => [file.filename, { id: file.id, ...file.data }]),
  );
}

export async function addBase(
  owner: Client,
  form: object,
  documents: Record<string, string | Buffer>,
) {
  const { id } = await owner.post('/api/v1/knowledge/create', { description: '', ...form });
  const uploads = await Promise.all(
    Object.entries(documents).map(([name, content]) =>
      owner.upload(name, content, typeof content === 'string' ? '' : '?process=false'),
    ),
  );
  const references = uploads.map(({ body }) => ({ file_id: body.id }));
  await owner.post(`/api/v1/knowledge/${id}/files/batch/add`, references);
  return { id: id as string, path: `/api/v1/knowledge/${id}`, files: await ingested(owner, id) };
}

export function offered(penstock: Penstock): string[] | undefined {
  return penstock.model.requests.at(-1)!.body.tools?.map((tool: any) => tool.function.name);
}
