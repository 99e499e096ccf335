import { callTools, type Client, MODEL, say, usePenstock } from '@penstock/testing';
import { beforeAll, describe, expect, test } from 'vitest';

import { addBase, ingested, offered, use } from './built-in-tools.fixture.ts';

const penstock = usePenstock({ replicas: 2 });

const SECRET = 'The merger with Orinoco closes in March.';
const QUERY = 'query_knowledge_files';
const EMBEDDING = '/api/v1/retrieval/embedding/update';

const MASKING = `
class Filter:
    def request(self, body):
        for message in body["messages"]:
            message["content"] = (message["content"] or "").replace("Ana", "[name]").replace("thirty", "[number]")
        return body`;

const READER = `
import json
from open_webui.models.files import Files
from open_webui.models.knowledge import Knowledges
from open_webui.models.memories import Memories
from open_webui.models.notes import NoteForm, Notes
from open_webui.routers.memories import QueryMemoryForm, query_memory
from open_webui.routers.retrieval import QueryCollectionsForm, query_collection_handler
from open_webui.utils.tools import get_tools

def search(base, query):
    return query_collection_handler(None, QueryCollectionsForm(collection_names=[base], query=query))["documents"][0]

async def by_tool(query):
    return await get_tools(None, ["builtin:knowledge"])["query_knowledge_files"]["callable"](query=query)

class Pipe:
    async def pipe(self, body, __user__):
        try:
            result = eval(body["messages"][-1]["content"], globals() | {"me": __user__["id"]})
            return json.dumps(await result if hasattr(result, "__await__") else result)
        except Exception as error:
            return json.dumps(str(error))`;

let ana: Client, bo: Client, owner: Client;
let model: string;
let handbook: Awaited<ReturnType<typeof addBase>>, board: typeof handbook;
let reader: Awaited<ReturnType<typeof penstock.installPipe>>;

beforeAll(async () => {
  [ana, bo, owner] = await Promise.all([
    penstock.addUser(),
    penstock.addUser(),
    penstock.addUser({ role: 'author' }),
  ]);
  model = await penstock.addPreset();
  [handbook, board, reader] = await Promise.all([
    addBase(
      owner,
      { name: 'Handbook', description: 'Leave and travel', access_control: null },
      {
        'leave.md': `${'The office is open on weekdays. '.repeat(60)}\n\nEmployees are granted thirty vacation days.`,
        'viagens.txt': 'As informações sobre reembolsos de viagens são enviadas após as férias.',
        '报销.txt': '员工的差旅费用需要在三十天内提交报销申请。公司不养猫。',
        'late.txt': Buffer.from('The IT desk resets passwords.'),
        'broken.docx': Buffer.from('not a zip'),
      },
    ),
    addBase(owner, { name: 'Board' }, { 'minutes.txt': SECRET }),
    penstock.installPipe(READER, { access: 'public' }),
  ]);
});

const ask = (user: Client, name: string, given: object, fields: object = {}) =>
  use(penstock, user, name, given, { model, features: { knowledge: true }, ...fields });
const search = (user: Client, id: string, query: string) =>
  user.request('POST', '/api/v1/retrieval/query/collection', { collection_names: [id], query });
const namesFor = async (query: string) =>
  (await search(ana, handbook.id, query)).body.metadatas[0].map(
    ({ name }: { name: string }) => name,
  );
const sentToModel = () => JSON.stringify(penstock.model.requests.map(({ body }) => body));
const run = async (user: Client, code: string, fields = {}) =>
  JSON.parse((await user.chat(code, { model: reader.id, ...fields })).text);
const refusal = { error: expect.objectContaining({ type: 'forbidden' }) };

async function shareBoard(read: object) {
  await owner.post(`${board.path}/access/update`, { access_control: { read } });
  penstock.defer(() => owner.post(`${board.path}/access/update`, { access_grants: [] }));
}

async function grant(...grants: ('user_data' | 'all_users_data')[]) {
  await reader.setPolicy({ grants });
  penstock.defer(() => reader.setPolicy({ grants: [] }));
}

describe('a knowledge base', () => {
  test('has its files ingested, or says why not', async () => {
    expect(handbook.files).toMatchObject({
      'leave.md': { status: 'completed', passages: 3 },
      'late.txt': { status: 'completed', passages: 1 },
      'broken.docx': { status: 'failed', error: expect.stringContaining('not a .docx file') },
    });
    expect(await ana.get('/api/v1/knowledge/')).toMatchObject({
      items: [{ name: 'Handbook', file_count: 5, write_access: false, access_control: null }],
      total: 1,
    });
  });

  test('is searched in English, Portuguese and Chinese', async () => {
    const expected = {
      'How many vacations does an employee get?': ['leave.md'],
      'informação de reembolso': ['viagens.txt'],
      FERIAS: ['viagens.txt'],
      '差旅费怎么报销？': ['报销.txt'],
      猫是什么: ['报销.txt'],
      'IT help': ['late.txt'],
      'what is the xylophone': [],
      "'); ! & | <-> :* \\": [],
    };
    const found = await Promise.all(
      Object.keys(expected).map(async (query) => [query, await namesFor(query)]),
    );

    expect(Object.fromEntries(found)).toEqual(expected);
    expect((await search(ana, handbook.id, 'office vacation')).body.documents[0][0]).toContain(
      'thirty',
    );
  });

  test('is changed only by its writers, and only with their own files', async () => {
    const status = async (user: Client, path: string, body: object) =>
      (await user.request('POST', path, body)).status;
    const minutes = { file_id: board.files['minutes.txt'].id };
    const create = '/api/v1/knowledge/create';
    expect(await status(ana, `${handbook.path}/file/remove`, minutes)).toBe(403);
    expect(await status(ana, `${board.path}/update`, { name: 'Mine' })).toBe(404);
    expect(await status(ana, create, { name: 'Mine' })).toBe(403);

    const group = await penstock.addGroup(ana);
    await penstock.admin.post(`/api/v1/groups/id/${group.id}/update`, {
      name: 'Editors',
      permissions: { workspace: { knowledge: true } },
    });
    const { id } = await ana.post(create, { name: 'Mine' });
    await shareBoard({ user_ids: [ana.id] });

    expect(await status(ana, `/api/v1/knowledge/${id}/file/add`, minutes)).toBe(404);
    expect(
      await status(ana, `/api/v1/knowledge/${id}/access/update`, { access_control: null }),
    ).toBe(403);
    expect(await ana.delete(`/api/v1/knowledge/${id}/delete`)).toBe(true);
  });

  test('forgets at once what is edited out of a file, or removed', async () => {
    const base = await addBase(
      owner,
      { name: 'Drafts' },
      { 'draft.txt': 'The code is swordfish.' },
    );
    const [file, documents] = [
      base.files['draft.txt'].id,
      async (query: string) => (await search(owner, base.id, query)).body.documents[0],
    ];

    await owner.post(`/api/v1/files/${file}/data/content/update`, {
      content: 'The code is withdrawn.',
    });
    expect(await documents('swordfish')).toEqual([]);
    await owner.post(`${base.path}/file/update`, { file_id: file });
    await ingested(owner, base.id);
    expect(await documents('code')).toEqual(['The code is withdrawn.']);
    await owner.post(`${base.path}/file/remove`, { file_id: file });
    expect(await documents('code')).toEqual([]);
  });
});

describe('built-in tools', () => {
  test('are offered only when asked for, and as the preset and the policy allow', async () => {
    const toolsFor = async (fields: object) => (
      await ana.chat('Hi', { model, ...fields }),
      offered(penstock)
    );
    const attached = await penstock.addPreset({
      meta: { knowledge: [{ id: handbook.id }], builtinTools: { memory: false } },
    });

    expect(
      await toolsFor({ session_id: 'a browser', features: { memory: false } }),
    ).toBeUndefined();
    expect(await toolsFor({ tool_ids: ['builtin:notes'] })).toEqual([
      'search_notes',
      'view_note',
      'write_note',
      'replace_note_content',
    ]);
    expect(await toolsFor({ model: attached, features: { memory: true } })).toEqual([
      QUERY,
      'list_knowledge',
      'search_knowledge_files',
      'grep_knowledge_files',
      'view_knowledge_file',
      'view_file',
    ]);
    expect(penstock.model.requests.at(-1)!.body.tools[0].function.parameters).toMatchObject({
      properties: {
        query: { type: 'string' },
        knowledge_ids: { type: 'array' },
        count: { type: 'integer', default: 5 },
      },
      required: ['query'],
    });
    expect(await toolsFor({ model: attached, features: { knowledge: false } })).toBeUndefined();

    await penstock.admin
      .on(1)
      .post('/api/v1/builtins/notes/update', { access_control: { read: { user_ids: [bo.id] } } });
    penstock.defer(() =>
      penstock.admin.post('/api/v1/builtins/notes/update', { access_control: null }),
    );
    expect(await toolsFor({ features: { notes: true } })).toBeUndefined();
    await expect(toolsFor({ tool_ids: ['builtin:notes'] })).rejects.toMatchObject({ status: 403 });
  });

  test('are given to an MCP client only if it names them', async () => {
    const call = {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: `builtin_knowledge_${QUERY}`, arguments: { query: 'passwords' } },
    };
    const answerAt = async (path: string) =>
      JSON.stringify(
        (await ana.request('POST', path, call, { accept: 'application/json, text/event-stream' }))
          .body,
      );

    expect(await answerAt('/mcp')).not.toContain('IT desk');
    expect(await answerAt('/mcp?tool_ids=builtin:knowledge')).toContain('IT desk');
  });

  test('cite the passages that they find, and are audited', async () => {
    const file = handbook.files['leave.md'].id;
    const { id, result, events } = await ask(ana, QUERY, {
      query: 'vacation',
      count: '1',
      knowledge_ids: null,
    });

    expect(result).toMatchObject([
      { content: expect.stringContaining('thirty'), source: 'leave.md', file_id: file },
    ]);
    expect(events.filter(({ type }) => type === 'source')).toMatchObject([
      {
        data: {
          source: { id: file, name: 'leave.md' },
          document: [result[0].content],
          metadata: [{ file_id: file }],
        },
      },
    ]);
    expect(await penstock.audit({ turn_id: id, action: 'tool.run' })).toMatchObject([
      {
        plugin_id: 'builtin:knowledge',
        hook: QUERY,
        outcome: 'success',
        detail: { file_ids: [file] },
      },
    ]);
    expect(await ana.get(`/api/v1/files/${file}/content`)).toContain('thirty');
  });

  test('browse what the user may read', async () => {
    const result = async (name: string, given: object) => (await ask(ana, name, given)).result;
    const file = handbook.files['late.txt'].id;

    expect(await result('list_knowledge_bases', {})).toMatchObject([{ name: 'Handbook' }]);
    expect(await result('search_knowledge_bases', { query: '%' })).toEqual([]);
    expect(await result('query_knowledge_bases', { query: 'travelling' })).toMatchObject([
      { id: handbook.id },
    ]);
    expect(await result('search_knowledge_files', { query: 'LATE' })).toMatchObject([{ id: file }]);
    expect(
      await result('view_knowledge_file', { file_id: file, offset: 4, max_chars: 2 }),
    ).toMatchObject({ content: 'IT' });
    expect(await result('grep_knowledge_files', { pattern: 'pass\\w+|merger' })).toMatchObject({
      files: [{ file_id: file, count: 1 }],
    });
    expect(await result(QUERY, {})).toMatchObject({ error: { type: 'invalid_arguments' } });
  });

  test('inject passages in the prompt-based mode, through the request hooks', async () => {
    await penstock.installFilter(MASKING);
    const fields = {
      model,
      params: { function_calling: 'default' },
      stream: true,
      include_events: true,
      chat_id: await ana.newChat(),
    };

    await ana.chat('What is the office?', {
      ...fields,
      files: [{ type: 'collection', id: handbook.id }],
    });
    const { text } = await ana.chat('', {
      ...fields,
      user_message: { role: 'user', content: 'Vacation for Ana?' },
    });

    expect(penstock.model.requests).toHaveLength(2);
    expect(offered(penstock)).toBeUndefined();
    expect(text).toMatch(
      /^Vacation for \[name\]\?.*<source id="1" name="leave.md">.*\[number\] vacation days/s,
    );
    expect((await ana.answerIn(fields.chat_id)).sources).toMatchObject([
      { source: { name: 'leave.md' } },
    ]);
  });

  test("keep each user's memories to that user", async () => {
    const remember = async (user: Client, name: string, given: object) =>
      (await ask(user, name, given, { features: { memory: true } })).result;
    const { id } = await remember(ana, 'add_memory', {
      content: 'Drinks green tea',
      path: ' food//drinks ',
    });
    await ana.post('/api/v1/memories/add', { content: 'Lives in Recife' });
    penstock.defer(() => ana.delete('/api/v1/memories/delete/user'));

    expect(await remember(ana, 'search_memories', { query: 'which tea?' })).toMatchObject([
      { id, type: 'user' },
    ]);
    expect(await remember(ana, 'list_memory_paths', {})).toEqual({
      paths: [{ path: 'food/drinks', count: 1 }],
    });
    expect(await remember(ana, 'read_memory_path', { path: 'food' })).toMatchObject({
      memories: [{ id }],
    });
    expect(await remember(penstock.admin, 'list_memories', {})).toEqual([]);
    expect(await remember(bo, 'delete_memory', { memory_id: id })).toEqual(refusal);
    const operations = [
      { action: 'remove', id },
      { action: 'remove', id: 'none' },
    ];
    expect(await remember(ana, 'update_memory', { operations })).toEqual(refusal);
    await remember(ana, 'replace_memory_content', { memory_id: id, content: 'Drinks mate' });
    expect(await ana.get('/api/v1/memories/')).toMatchObject([
      { id, content: 'Drinks mate', path: 'food/drinks' },
      { content: 'Lives in Recife' },
    ]);
  });

  test('write notes, which others read only once they are shared', async () => {
    const note = async (user: Client, name: string, given: object, fields = {}) =>
      (await ask(user, name, given, { features: { notes: true }, ...fields })).result;
    const { id } = await note(ana, 'write_note', {
      title: 'Reunião',
      content: 'Buy tea. Call Bo.',
    });
    const path = `/api/v1/notes/${id}`;
    const edit = (find: string) => ({
      name: 'replace_note_content',
      arguments: { note_id: id, operations: [{ action: 'replace_text', find, content: 'X' }] },
    });
    penstock.model.script(callTools(edit('tea'), edit('Bo')), say('Done.'));
    await ana.chat('Edit', { model, features: { notes: true } });

    expect(await ana.get(path)).toMatchObject({ data: { content: { md: 'Buy X. Call X.' } } });
    expect(await note(ana, 'search_notes', { query: 'reuniao de hoje' })).toMatchObject([
      { id, snippet: 'Buy X. Call X.' },
    ]);
    expect(await note(penstock.admin, 'view_note', { note_id: id })).toEqual(refusal);
    const attaching = { features: {}, files: [{ type: 'note', id }] };
    expect(await note(bo, QUERY, { query: 'buy' }, attaching)).toEqual(refusal);

    await ana.post(`${path}/access/update`, { access_control: { read: { user_ids: [bo.id] } } });
    expect(await note(bo, QUERY, { query: 'buy' }, attaching)).toMatchObject([{ note_id: id }]);
    expect(await note(bo, 'replace_note_content', { note_id: id, content: '' })).toEqual(refusal);
    expect(await bo.get('/api/v1/notes/search?query=CALL')).toMatchObject({
      items: [{ id, write_access: false }],
    });
    expect(await ana.delete(`${path}/delete`)).toBe(true);
  });
});

describe('a passage that a user may not read', () => {
  test('is not reached by a tool, an attachment, a preset or a route', async () => {
    const file = board.files['minutes.txt'].id;
    const knowledge = [
      { type: 'collection', id: board.id },
      { type: 'file', id: file, data: { content: SECRET } },
    ];
    const preset = await penstock.addPreset({ meta: { knowledge } });
    const query = { query: 'merger' };

    expect((await ask(ana, QUERY, query)).result).toEqual([]);
    expect((await ask(penstock.admin, QUERY, query)).result).toEqual([]);
    expect((await ask(ana, QUERY, { ...query, knowledge_ids: [board.id] })).result).toEqual(
      refusal,
    );
    expect((await ask(ana, 'view_knowledge_file', { file_id: file })).result).toEqual(refusal);
    expect(
      (await ask(ana, 'grep_knowledge_files', { pattern: '.', file_id: file })).result,
    ).toEqual(refusal);
    expect((await ask(ana, QUERY, query, { files: [knowledge[0]] })).result).toEqual(refusal);
    expect((await ask(ana, QUERY, query, { model: preset })).result).toEqual(refusal);
    await ana.chat('merger', { model: preset, params: { function_calling: 'legacy' } });
    await expect(ana.chat('Read', { model, files: [{ id: file }] })).rejects.toMatchObject({
      status: 404,
    });
    expect((await search(ana, board.id, 'merger')).status).toBe(404);
    expect((await ana.request('GET', `/api/v1/files/${file}/content`)).status).toBe(404);
    expect(JSON.stringify(await ana.get('/api/models')) + sentToModel()).not.toContain('Orinoco');

    expect((await ask(owner, QUERY, query, { model: preset })).result).toMatchObject([
      { content: SECRET },
    ]);
  });

  test("is not found by a plugin's search, whatever its grants", async () => {
    const [open, closed] = [handbook, board].map(({ id }) => `search("${id}", "merger passwords")`);
    const withTool = { features: { knowledge: true } };
    expect(await run(ana, open!)).toContain('`user_data` grant');
    expect(await run(ana, 'by_tool("passwords")', withTool)).toContain('`user_data` grant');

    await grant('user_data');
    expect(await run(ana, open!)).toEqual(['The IT desk resets passwords.']);
    expect(await run(ana, 'by_tool("passwords")', withTool)).toContain('IT desk');
    expect(
      await run(penstock.admin, '[base.name for base in Knowledges.get_knowledge_bases()]'),
    ).toEqual(['Handbook']);
    expect(
      await run(ana, `Knowledges.get_files_by_id("${handbook.id}")[1].data["content"]`),
    ).toContain('IT desk');
    expect(await run(ana, `Files.get_file_by_id("${board.files['minutes.txt'].id}")`)).toBeNull();
    expect(await run(ana, `Files.delete_file_by_id("${handbook.files['late.txt'].id}")`)).toBe(
      false,
    );

    await grant('all_users_data');
    expect(await run(penstock.admin, closed!)).toEqual([]);
    expect(await run(ana, `Knowledges.get_files_by_id("${board.id}")`)).toEqual([]);
  });

  test('is out of reach in the very next round after a revocation, on any replica', async () => {
    const group = await penstock.addGroup(ana);
    const leave = () =>
      penstock.admin
        .on(1)
        .post(`/api/v1/groups/id/${group.id}/users/remove`, { user_ids: [ana.id] });
    const unshare = () => owner.on(1).post(`${board.path}/access/update`, { access_grants: [] });
    for (const revoke of [unshare, leave]) {
      await shareBoard({ group_ids: [group.id] });
      const call = callTools({ name: QUERY, arguments: { query: 'merger' } });
      penstock.model.script(call, async () => (await revoke(), call), say('Done.'));

      await ana.chat('Go', { model, features: { knowledge: true } });

      const results = penstock.model.requests
        .at(-1)!
        .body.messages.filter(({ role }: any) => role === 'tool');
      expect(results).toMatchObject([
        { content: expect.stringContaining(SECRET) },
        { content: '[]' },
      ]);
    }
  });
});

test("with `user_data`, a plugin keeps the user's memories and notes", async () => {
  expect(await run(bo, 'Memories.get_memories_by_user_id(me)')).toContain('`user_data` grant');
  await grant('all_users_data');

  const id = await run(bo, 'Memories.insert_new_memory(me, "Plays chess").id');
  await run(bo, `Memories.update_memory_by_id_and_user_id("${id}", me, "Plays go").id`);
  await run(
    bo,
    'Notes.insert_new_note(me, NoteForm(title="Openings", data={"content": {"md": "e4"}})).id',
  );

  expect(await run(bo, 'query_memory(None, QueryMemoryForm(content="playing")).documents')).toEqual(
    [['Plays go']],
  );
  expect(await run(bo, '[note.data for note in Notes.get_notes_by_user_id(me)]')).toEqual([
    { content: { md: 'e4' } },
  ]);
  expect(await run(ana, `Memories.get_memories_by_user_id("${bo.id}")`)).toContain(
    'whose turn it is',
  );
  expect(await run(ana, `Memories.delete_memory_by_id("${id}")`)).toBe(false);
  expect(await run(bo, `Memories.delete_memory_by_id("${id}")`)).toBe(true);
});

test('an embedding model makes the search hybrid, or says that it lacks pgvector', async ({
  skip,
}) => {
  const topics = [/vacation|holiday/i, /merger|takeover/i, /./];
  penstock.model.embed = (text) => topics.map((topic) => Number(topic.test(text)));
  const available = "SELECT FROM pg_available_extensions WHERE name = 'vector'";
  const hasVectors = penstock.topology === 'embedded' || (await penstock.sql(available)).length > 0;

  const { status, body } = await penstock.admin.request('POST', EMBEDDING, {
    RAG_EMBEDDING_MODEL: MODEL,
  });
  expect({ status, body }).toMatchObject(
    hasVectors
      ? { status: 200 }
      : { status: 400, body: { detail: expect.stringContaining('pgvector') } },
  );
  skip(!hasVectors, 'This PostgreSQL has no pgvector.');
  expect(await penstock.audit({ action: 'knowledge.update_embedding' })).toMatchObject([
    { detail: { embedding_model: MODEL } },
  ]);
  penstock.defer(() => penstock.admin.post(EMBEDDING, { RAG_EMBEDDING_MODEL: '' }));
  await Promise.all([ingested(owner, handbook.id), ingested(owner, board.id)]);
  await penstock.installFilter(MASKING);

  const { id, text } = await ana.chat('Holiday for Ana', {
    model,
    features: { knowledge: true },
    params: { function_calling: 'default' },
  });
  expect(/<source.*?<\/source>/s.exec(text)![0]).toContain('vacation days');
  expect(penstock.model.embedded.at(-1)).toBe('Holiday for [name]');
  expect(await penstock.audit({ turn_id: id, action: 'embedding.call' })).toMatchObject([
    { outcome: 'success', actor: { id: ana.id } },
  ]);
  expect(
    JSON.stringify((await ask(ana, QUERY, { query: 'takeover', count: 50 })).result),
  ).not.toContain('Orinoco');
  expect((await search(owner, board.id, 'takeover')).body.documents).toEqual([[SECRET]]);

  penstock.model.embed = undefined;
  await owner.post(`${handbook.path}/file/update`, { file_id: handbook.files['late.txt'].id });
  expect((await ingested(owner, handbook.id))['late.txt']).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('not its meaning'),
  });
  expect(await namesFor('passwords')).toEqual(['late.txt']);
});
