import { callTools, cut, gate, hang, MODEL, say, USAGE, usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

const penstock = usePenstock({
  replicas: 2,
  settings: { PENSTOCK_MAX_REQUEST_MB: '1', PENSTOCK_MAX_CHAT_MB: '1.5' },
});

const MASK = `
class Filter:
    def inlet(self, body):
        for message in body["messages"]:
            message["content"] = message["content"].replace("4111", "####")
    def request(self, body, __task__=None):
        body["user"] = __task__ or "chat"
    def outlet(self, body):
        body["messages"][-1]["content"] = body["messages"][-1]["content"].replace("secret", "***") + "!"`;

const ASKING_TOOL = `
class Tools:
    async def ask(self, __event_emitter__, __event_call__):
        await __event_emitter__({"type": "status", "data": {"description": "Asking"}})
        first = await __event_call__({"type": "input", "data": {"title": "First"}})
        return first + await __event_call__({"type": "input", "data": {"title": "Second"}})`;

const chats = '/api/v1/chats';
const live = { stream: true, include_events: true };
const cluster = penstock.topology === 'cluster';
const types = ({ events }: { events: { type: string }[] }) => events.map(({ type }) => type);
const contents = ({ messages }: { messages: { content: string }[] }) =>
  messages.map(({ content }) => content);
const stored = async (id: string) => JSON.stringify(await penstock.admin.get(`${chats}/${id}`));

describe('the routes', () => {
  test('keep, find, export and delete a chat', async () => {
    const user = await penstock.addUser();
    const messages = [
      { role: 'user', content: '100% sure?' },
      { role: 'assistant', content: 'Olá' },
    ];
    const id = await user.newChat({ title: 'First', models: [MODEL], messages });
    const other = await user.newChat({ messages: [{ role: 'user', content: '100 times' }] });
    const found = async (path: string) =>
      (await user.get(`${chats}/${path}`)).map((one: { id: string }) => one.id);

    const { chat } = await user.post(`${chats}/${id}`, { chat: { title: 'Renamed' } });
    expect(chat).toMatchObject({ title: 'Renamed', models: [MODEL], messages });
    expect(chat.messages[0].childrenIds).toEqual([chat.history.currentId]);
    await user.post(`${chats}/${id}/tags`, { name: 'Big Plans' });
    expect(await found('')).toEqual([id, other]);
    expect(await found('all/tags')).toEqual(['big_plans']);
    expect([await found('?page=1'), await found('?page=2')]).toEqual([[id, other], []]);
    for (const text of ['100%25', 'RENAMED', 'SURE', 'tag:big_plans']) {
      expect(await found(`search?text=${text}`)).toEqual([id]);
    }
    await user.post(`${chats}/${id}/pin`);
    await user.post(`${chats}/${other}/archive`);
    expect(await Promise.all(['list', 'pinned', 'archived'].map(found))).toEqual([
      [],
      [id],
      [other],
    ]);

    const exported = await user.get(`${chats}/all`);
    await user.delete(`${chats}/`);
    expect(await found('all')).toEqual([]);
    const [, imported] = await user.post(`${chats}/import`, { chats: exported });
    expect(imported).toEqual({
      ...exported[1],
      id: imported.id,
      chat: { ...exported[1].chat, id: imported.id },
    });
    const copy = await user.post(`${chats}/${imported.id}/clone`);
    expect(copy.chat.messages).toEqual(imported.chat.messages);
  });

  test('save a whole history: edits, removes and adds, and keeps the order of siblings', async () => {
    const { admin } = penstock;
    const history = (messages: object) => ({ history: { currentId: 'z', messages } });
    const under = (content: string) => ({ parentId: 'q', content });
    const id = await admin.newChat(history({ q: {}, z: under('1'), y: under('2'), x: under('3') }));

    const { chat } = await admin.post(`${chats}/${id}`, {
      chat: history({ a: under('4'), x: under('3'), z: under('edited'), q: {} }),
    });

    expect(chat.history.messages.q.childrenIds).toEqual(['z', 'x', 'a']);
    expect(contents(chat)).toEqual([undefined, 'edited']);
  });

  test("hide a chat from other users, and record an administrator's reading", async () => {
    const [owner, other] = await Promise.all([penstock.addUser(), penstock.addUser()]);
    const id = await owner.newChat();
    const turn = {
      model: await penstock.addPreset(),
      chat_id: id,
      id: 'a',
      messages: [{ role: 'user', content: 'Hi' }],
    };

    const refused = await Promise.all([
      other.request('GET', `${chats}/${id}`),
      other.request('DELETE', `${chats}/${id}`),
      other.request('POST', `${chats}/${id}`, { chat: {} }),
      other.request('POST', '/api/chat/completions', turn),
      other.request('POST', '/api/chat/completed', turn),
      other.request('POST', '/api/chat/actions/any', turn),
      penstock.admin.request('POST', '/api/chat/completions', turn),
    ]);

    expect(refused.map(({ status }) => status)).toEqual([401, 401, 401, 404, 404, 404, 404]);
    expect(await penstock.lastTurn()).toContain('turn.refuse denied');
    expect(penstock.model.requests).toEqual([]);
    await penstock.admin.get(`${chats}/${id}`);
    expect(await penstock.audit({ action: 'chat.read' })).toMatchObject([
      { detail: { chat_id: id, user_id: owner.id } },
    ]);
  });

  test('refuse a history with a cycle', async () => {
    const chat = { history: { messages: { a: { parentId: 'b' }, b: { parentId: 'a' } } } };
    const { status, body } = await penstock.admin.request('POST', `${chats}/new`, { chat });
    expect([status, body.detail]).toEqual([400, expect.stringContaining('cycle')]);
  });
});

describe('a turn', () => {
  test('is saved in its branch, whose history the model then reads', async () => {
    const { admin } = penstock;
    const chat_id = await admin.newChat();
    const ask = (id: string, user_message: object) =>
      admin.chat('unused', { chat_id, id, user_message });
    penstock.model.script(say('A1'), say('A2'), say('A3'), say('A4'));

    await ask('a1', { id: 'q1', content: 'Q1' });
    await ask('a2', { id: 'q2', content: 'Q2' });
    await ask('a3', { id: 'q2', content: 'Q2' });
    await ask('a4', { id: 'q3', parentId: 'a1', content: 'Q2, edited' });

    expect(contents(penstock.model.requests[2]!.body as never)).toEqual(['Q1', 'A1', 'Q2']);
    const { chat } = await admin.on(1).get(`${chats}/${chat_id}`);
    expect(contents(chat)).toEqual(['Q1', 'A1', 'Q2, edited', 'A4']);
    expect(chat.history.messages).toMatchObject({
      a1: { childrenIds: ['q2', 'q3'], done: true, model: MODEL, usage: USAGE },
      q2: { childrenIds: ['a2', 'a3'] },
    });
    const saved = await admin.post(`${chats}/${chat_id}`, { chat });
    expect(saved.chat).toEqual(chat);
    const pruned = await admin.delete(`${chats}/${chat_id}/messages/q2`);
    expect(Object.keys(pruned.chat.history.messages)).toEqual(['q1', 'a1', 'q3', 'a4']);
  });

  test('fills the message that its client made, or else adds the question too', async () => {
    const messages = [
      { role: 'user', content: 'Q1' },
      { id: 'a', role: 'assistant', content: '' },
    ];
    const chat_id = await penstock.admin.newChat({ messages });
    penstock.model.script(say('A1'), say('A\0\\u0000'));

    await penstock.admin.chat('Q1', { chat_id, id: 'a' });
    await penstock.admin.chat('Q2', { chat_id });
    await penstock.admin.chat('Q3', { chat_id: 'local:1' });

    const { chat } = await penstock.admin.get(`${chats}/${chat_id}`);
    expect(contents(chat)).toEqual(['Q1', 'A1', 'Q2', 'A\uFFFD\\u0000']);
  });

  test('saves what its events show', async () => {
    const tool = await penstock.installTool(`
class Tools:
    async def work(self, __event_emitter__):
        for type, data in [
            ("status", {"description": "Working"}),
            ("status", {"description": "Done", "done": True}),
            ("message", {"content": "Draft"}),
            ("replace", {"content": "Note."}),
            ("citation", {"source": {"name": "Manual"}, "document": ["p. 4"]}),
            ("source", {"type": "code_execution", "id": "run", "code": "1"}),
            ("source", {"type": "code_execution", "id": "run", "result": "1"}),
            ("embeds", {"embeds": ["<p>old</p>"]}),
            ("chat:message:embeds", {"embeds": ["<p>new</p>"], "replace": True}),
            ("files", {"files": [{"type": "file", "name": "out.csv", "url": "data:text/csv;base64,YSxi"}]}),
            ("chat:title", {"title": "Named"}),
            ("chat:tags", ["Work"]),
            ("chat:message:favorite", {"favorite": True}),
            ("notification", {"content": "Passing"}),
            ("tool:result", {"id": "forged"}),
            ("status", None),
        ]:
            await __event_emitter__({"type": type, "data": data})
        return "42"`);
    const chat_id = await penstock.admin.newChat();
    penstock.model.script(
      callTools({ name: 'work' }),
      say({ reasoning_content: 'Hm' }, 'It is 42.'),
    );

    await penstock.admin.chat('Go', { chat_id, tool_ids: [tool.id], ...live });

    const { title, meta, chat } = await penstock.admin.get(`${chats}/${chat_id}`);
    expect([title, meta.tags]).toEqual(['Named', ['work']]);
    expect(chat.messages[1]).toMatchObject({
      content: 'Note.\n\nIt is 42.',
      reasoning: 'Hm',
      statusHistory: [{ description: 'Working' }, { description: 'Done' }],
      sources: [{ source: { name: 'Manual' } }],
      code_executions: [{ code: '1', result: '1' }],
      embeds: ['<p>new</p>'],
      favorite: true,
      toolUses: [{ name: 'work', arguments: '{}', content: '42', failed: false }],
    });
    const { url } = chat.messages[1].files[0];
    expect(await penstock.admin.get(url)).toBe('a,b');
    expect((await (await penstock.addUser()).request('GET', url)).status).toBe(404);
  });

  test("cites a tool's result, unless `self.citation` is False", async () => {
    const source = (name: string, flag: string) =>
      `class Tools:\n  ${flag}\n  def ${name}(self): return "Found"`;
    const quiet = await penstock.installTool(source('quiet', 'citation = False'));
    const cited = await penstock.installTool(source('cited', 'pass'));
    penstock.model.script(callTools({ name: 'quiet' }, { name: 'cited' }));

    const { events } = await penstock.admin.chat('Go', { tool_ids: [quiet.id, cited.id], ...live });

    expect(events.filter(({ type }) => type === 'source')).toMatchObject([
      { data: { source: { name: `${cited.id}/cited` }, document: ['Found'] } },
    ]);
  });
});

describe('a refusal', () => {
  test('keeps its question from the model, and leaves an earlier answer as it was', async () => {
    const { admin } = penstock;
    await penstock.installFilter(`
class Filter:
    def inlet(self, body):
        if body.get("user") == "inlet": raise ValueError("No")
    def request(self, body):
        if body.get("user") == "request": raise ValueError("No")`);
    const chat_id = await admin.newChat();
    const ask = (id: string, content: string, user?: string) =>
      admin.begin('unused', { chat_id, id, user, user_message: { content } }).ended;
    penstock.model.script(say('A1'), say(cut));

    await ask('a1', 'Q1');
    expect((await ask('a1', 'Q1', 'inlet')).code).toBe('plugin_error');
    await ask('a2', 'Refused', 'inlet');
    await ask('a3', 'Refused', 'request');
    await ask('a4', 'Unanswered');
    await ask('a5', 'Q2');

    const sent = penstock.model.requests.at(-1)!.body;
    expect(contents(sent as never)).toEqual(['Q1', 'A1', 'Unanswered', 'Q2']);
  });

  test('meets a conversation that outgrows a request, before a filter is sent it', async () => {
    const { admin } = penstock;
    const source = `
class Filter:
    def inlet(self, body): tell("inlet")
    def outlet(self, body): tell("outlet")`;
    await penstock.installFilter(source, { witnessed: true, policy: { on_error: 'skip' } });
    const content = 'x'.repeat(600_000);
    const chat_id = await admin.newChat();
    const ask = (text: string) =>
      admin.begin('', { chat_id, user_message: { content: text } }).ended;
    penstock.model.script(say(content));

    expect((await ask(content)).message).toContain('PENSTOCK_MAX_REQUEST_MB');
    expect(await ask(content)).toMatchObject({ status: 413, code: 'limit_exceeded' });
    expect(penstock.witness.heard).toEqual(['inlet']);
    expect(await penstock.lastTurn()).toContainEqual(expect.stringContaining('turn.refuse'));
  });

  test('meets a chat that is full, which can still finish its answer and shrink', async () => {
    const { admin } = penstock;
    const chat_id = await admin.newChat({ notes: 'x'.repeat(900_000) });
    penstock.model.script(say('x'.repeat(900_000)));

    await admin.chat('Fill it', { chat_id, id: 'a' });

    await expect(admin.chat('More', { chat_id })).rejects.toThrow('PENSTOCK_MAX_CHAT_MB');
    await admin.post(`${chats}/${chat_id}/messages/a`, { content: 'x'.repeat(800_000) });
  });
});

test("deleting all of a user's chats stops their turns", async () => {
  const user = await penstock.addUser();
  penstock.model.script(say('So far', hang));
  const turn = user.begin('Go', {
    model: await penstock.addPreset(),
    chat_id: await user.newChat(),
  });
  await expect.poll(() => turn.text).toBe('So far');

  await user.on(1).delete(`${chats}/`);

  expect((await turn.ended).code).toBe('cancelled');
});

describe('with an outlet that edits', () => {
  const background_tasks = {
    title_generation: true,
    tags_generation: true,
    follow_up_generation: true,
  };

  test.each(['hold', 'after'] as const)(
    'only what it passed is saved, or read by a task (%s)',
    async (outlet) => {
      await penstock.installFilter(MASK, { policy: { outlet } });
      const tool = await penstock.installTool(
        'class Tools:\n  def look(self, q: str): return "a secret"',
      );
      const chat_id = await penstock.admin.newChat();
      penstock.model.script(
        callTools({ name: 'look', arguments: { q: 'secret' } }),
        say({ reasoning_content: 'secret' }, 'The sec', 'ret'),
      );
      penstock.model.always(
        say('```json\n{"title": "Cards", "tags": ["Money"], "follow_ups": ["Why?"]}\n```'),
      );

      const fields = { chat_id, id: 'a', tool_ids: [tool.id], background_tasks, ...live };
      const turn = await penstock.admin.chat('Card 4111', fields);

      expect(JSON.stringify(turn.parts).includes('secret')).toBe(outlet === 'after');
      expect(types(turn).includes('chat:outlet')).toBe(outlet === 'after');
      expect(types(turn)).toEqual(expect.arrayContaining(['source', 'chat:title', 'chat:tags']));
      expect(await stored(chat_id)).not.toContain('secret');
      expect(await penstock.admin.get(`${chats}/${chat_id}`)).toMatchObject({
        title: 'Cards',
        meta: { tags: ['money'] },
        chat: {
          messages: [{ content: 'Card 4111' }, { content: 'The ***!', followUps: ['Why?'] }],
        },
      });
      const tasks = penstock.model.requests.slice(2).map(({ body }) => body);
      expect(new Set(tasks.map(({ user }) => user))).toEqual(
        new Set(Object.keys(background_tasks)),
      );
      for (const task of tasks)
        expect(contents(task as never)[0]).toContain('user: Card ####\nassistant: The ***!');

      const completed = {
        model: MODEL,
        chat_id,
        id: 'a',
        messages: [{ id: 'a', content: 'The secret' }],
      };
      expect(contents(await penstock.admin.post('/api/chat/completed', completed))).toEqual([
        'The ***!',
      ]);
      const steps = await penstock.lastTurn();
      expect(steps.filter((step) => step === 'model.call success')).toHaveLength(5);
      expect(steps.filter((step) => step.includes('outlet'))).toHaveLength(1);
    },
  );

  test('a turn that fails or is stopped saves no text, and gets no title', async () => {
    await penstock.installFilter(MASK);
    const chat_id = await penstock.admin.newChat();
    penstock.model.script(say('secret', cut), say('secret', hang));

    await penstock.admin.begin('Hi', { chat_id, background_tasks }).ended;
    expect(await penstock.admin.answerIn(chat_id)).toMatchObject({
      done: true,
      error: { code: 'provider_error' },
    });
    const turn = penstock.admin.begin('Again', { chat_id, background_tasks });
    await expect.poll(() => turn.id).not.toBe('');
    await penstock.admin.on(1).post(`/api/v1/turns/${turn.id}/stop`);
    await turn.ended;

    expect(await penstock.admin.answerIn(chat_id)).toMatchObject({
      content: '',
      done: true,
      stopped: true,
    });
    expect(await stored(chat_id)).not.toContain('secret');
    expect(penstock.model.requests).toHaveLength(2);
  });
});

test('the task model may be one that the user cannot use, and is told its task', async () => {
  const pipe = await penstock.installPipe(`
class Pipe:
    def pipe(self, body, __task__): return __task__ + ": " + body["messages"][0]["content"]`);
  const configure = (config: object) => penstock.admin.post('/api/v1/tasks/config/update', config);
  await configure({ TASK_MODEL: pipe.id, TITLE_GENERATION_PROMPT_TEMPLATE: '{{prompt}}' });
  await configure({ ENABLE_TAGS_GENERATION: false });
  penstock.defer(() =>
    configure({
      TASK_MODEL: null,
      TITLE_GENERATION_PROMPT_TEMPLATE: '',
      ENABLE_TAGS_GENERATION: true,
    }),
  );
  const user = await penstock.addUser();
  const chat_id = await user.newChat();

  const background_tasks = { title_generation: true, tags_generation: true };
  await user.chat('$&', { model: await penstock.addPreset(), chat_id, background_tasks });

  await expect
    .poll(async () => (await user.get(`${chats}/${chat_id}`)).title)
    .toBe('title_generation: $&');
  await expect.poll(() => penstock.lastTurn()).toEqual(['model.call success', 'pipe.run success']);
});

describe('when the browser leaves', () => {
  test('the turn goes on, and is rejoined through any replica', async () => {
    const chat_id = await penstock.admin.newChat();
    const rest = gate();
    penstock.model.script(say('One, ', 'two, ', rest, 'three'));
    const first = penstock.admin.begin('Count', { chat_id, id: 'a' });
    await expect.poll(() => first.text).toBe('One, two, ');
    first.hangUp();

    const elsewhere = penstock.admin.on(1);
    const { turn_id: turn, done } = await elsewhere.answerIn(chat_id);
    expect([turn, done]).toEqual([first.id, false]);
    const path = `/api/v1/turns/${turn}/stream`;
    const second = elsewhere.stream('get', path);
    await expect.poll(() => second.text).toBe('One, two, ');
    expect((await (await penstock.addUser()).request('GET', path)).status).toBe(404);
    expect((await elsewhere.begin('Count', { chat_id, id: 'a' }).ended).status).toBe(409);
    rest.open();

    expect(await second.ended).toBeUndefined();
    expect(second).toMatchObject({ id: turn, text: 'One, two, three', finishReason: 'stop' });
    expect(await elsewhere.answerIn(chat_id)).toMatchObject({
      content: 'One, two, three',
      done: true,
    });
    expect((await elsewhere.request('GET', path)).status).toBe(404);
  });

  test('an open question is asked again, but not one that was answered', async () => {
    const tool = await penstock.installTool(ASKING_TOOL);
    const chat_id = await penstock.admin.newChat();
    penstock.model.script(callTools({ name: 'ask' }));
    const elsewhere = penstock.admin.on(1);
    const first = penstock.admin.begin('Go', { chat_id, tool_ids: [tool.id], ...live });
    const reply = (call: string | undefined, value: string) =>
      elsewhere.post(`/api/v1/turns/${first.id}/calls/${call}`, { value });
    await expect.poll(() => types(first)).toContain('input');
    await reply(first.events.at(-1)!.call_id, 'Ada ');
    await expect.poll(() => first.events.at(-1)!.data.title).toBe('Second');
    first.hangUp();

    const second = elsewhere.stream('get', `/api/v1/turns/${first.id}/stream`);
    await expect.poll(() => types(second)).toEqual(['tool:call', 'status', 'input']);
    await reply(second.events.at(-1)!.call_id, 'Lovelace');
    await second.ended;

    expect((await elsewhere.answerIn(chat_id)).content).toBe('Ada Lovelace');
  });

  test('a late reader gets only the last replacement of the text', async () => {
    const pipe = await penstock.installPipe(`
class Pipe:
    async def pipe(self, body, __event_emitter__, __event_call__):
        for count in range(3):
            await __event_emitter__({"type": "replace", "data": {"content": f"Draft {count}"}})
        await __event_emitter__({"type": "replace", "data": {"content": "Last"}})
        await __event_call__({"type": "input", "data": {}})`);
    const chat_id = await penstock.admin.newChat();
    const first = penstock.admin.begin('Go', { model: pipe.id, chat_id, ...live });
    await expect.poll(() => first.events.at(-1)?.type).toBe('input');

    const second = penstock.admin.stream('get', `/api/v1/turns/${first.id}/stream`);
    await expect.poll(() => types(second)).toEqual(['replace', 'input']);
    await penstock.admin.delete(`${chats}/${chat_id}`);

    expect([second.text, second.events[0]!.data.content]).toEqual(['', 'Last']);
    expect((await second.ended).code).toBe('cancelled');
  });

  test("an API key's turn ends, and keeps what had been shown", async () => {
    const user = await penstock.addUser();
    const program = penstock.withToken((await user.post('/api/v1/auths/api_key')).api_key);
    const chat_id = await program.newChat();
    penstock.model.script(say('So far', hang));
    const turn = program.begin('Go', { model: await penstock.addPreset(), chat_id });
    await expect.poll(() => turn.text).toBe('So far');

    turn.hangUp();

    await expect
      .poll(() => user.answerIn(chat_id))
      .toMatchObject({ content: 'So far', stopped: true });
  });

  test('Stop still ends it, and keeps what had been shown', async () => {
    const chat_id = await penstock.admin.newChat();
    penstock.model.script(say('So far', hang));
    const first = penstock.admin.begin('Go', { chat_id });
    await expect.poll(() => first.text).toBe('So far');
    first.hangUp();
    const second = penstock.admin.on(1).stream('get', `/api/v1/turns/${first.id}/stream`);
    await expect.poll(() => second.text).toBe('So far');

    await penstock.admin.on(1).post(`/api/v1/turns/${first.id}/stop`);

    expect((await second.ended).code).toBe('cancelled');
    expect(await penstock.admin.answerIn(chat_id)).toMatchObject({
      content: 'So far',
      stopped: true,
    });
    await expect.poll(() => penstock.model.requests[0]!.aborted).toBe(true);
    expect(await penstock.lastTurn()).toEqual(['model.call cancelled']);
  });

  test.runIf(cluster)(
    'and its replica dies, those who wait get an error, and the chat shows it',
    async () => {
      const tool = await penstock.installTool(ASKING_TOOL);
      const chat_id = await penstock.admin.newChat();
      penstock.model.script(callTools({ name: 'ask' }));
      const first = penstock.admin.on(1).begin('Go', { chat_id, tool_ids: [tool.id], ...live });
      await expect.poll(() => types(first)).toContain('input');
      const second = penstock.admin.stream('get', `/api/v1/turns/${first.id}/stream`);
      await expect.poll(() => types(second)).toContain('input');

      await penstock.kill('api-2');

      expect((await second.ended).code).toBe('worker_lost');
      const path = `/api/v1/turns/${first.id}/calls/${second.events.at(-1)!.call_id}`;
      expect((await penstock.admin.request('POST', path, { value: 'late' })).status).toBe(404);
      expect(await penstock.admin.answerIn(chat_id)).toMatchObject({
        done: true,
        error: { code: 'worker_lost' },
      });
    },
  );
});
