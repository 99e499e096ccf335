import { callTools, type Client, cut, hang, MODEL, say, usePenstock } from '@penstock/testing';
import { beforeAll, describe, expect, test } from 'vitest';

const penstock = usePenstock({
  replicas: 2,
  settings: {
    PENSTOCK_BACKGROUND_SECONDS: '3',
    PENSTOCK_MAX_CHAT_MB: '0.1',
    PENSTOCK_MAX_UPLOAD_MB: '2',
  },
});

/** Runs the message as the body of a coroutine, and answers with its result or its error. */
const RUNNER = `
import asyncio, io, json, linecache, textwrap, threading, httpx
from open_webui.models.chats import Chats
from open_webui.models.files import FileForm, Files
from open_webui.models.functions import Functions
from open_webui.models.users import Users
from open_webui.storage.provider import Storage
from open_webui.utils.chat import generate_chat_completion

def ask(model, text, **fields):
    messages = [{"role": "user", "content": text}]
    return generate_chat_completion(None, {"model": model, "messages": messages, **fields}, None)

class Pipe:
    async def pipe(self, body, __user__, __request__, __chat_id__, __message_id__, __id__):
        lines = textwrap.indent(textwrap.dedent(body["messages"][-1]["content"]), " ")
        source, name = "async def run():\\n" + lines, f"case {__message_id__}"
        linecache.cache[name] = (0, None, source.splitlines(True), name)
        scope = globals() | dict(me=__user__["id"], request=__request__, chat=__chat_id__, own=__id__)
        exec(compile(source, name, "exec"), scope)
        try:
            return json.dumps(await scope["run"]())
        except Exception as error:
            return json.dumps(f"{type(error).__name__}: {error}")`;

let ana: Client;
let bo: Client;
let model: string;
let runner: Awaited<ReturnType<typeof penstock.installPipe>>;

beforeAll(async () => {
  ana = (await penstock.addUser({ name: 'Ana' })).on(1);
  bo = await penstock.addUser({ name: 'Bo' });
  model = await penstock.addPreset();
  runner = await penstock.installPipe(RUNNER, { access: 'public', witnessed: true });
});

async function run(user: Client, code: string, fields = {}): Promise<unknown> {
  return JSON.parse((await user.chat(code, { model: runner.id, ...fields })).text);
}

async function grant(...grants: ('user_data' | 'all_users_data')[]): Promise<void> {
  await runner.setPolicy({ grants });
  penstock.defer(() => runner.setPolicy({ grants: [] }));
}

async function newChat(user: Client, title: string): Promise<string> {
  return (await user.post('/api/v1/chats/new', { chat: { title } })).id;
}

async function fetchFile(user: Client, path: unknown): Promise<string | number> {
  const headers = { authorization: `Bearer ${user.token}` };
  const response = await fetch(`${user.url}${String(path)}`, { headers });
  return response.ok ? response.text() : response.status;
}

const refusal = (text: string): unknown => expect.stringContaining(text);

describe('the open_webui package', () => {
  test('answers with or without await, from any thread', async () => {
    const names = await run(
      ana,
      `
      later = Users.get_user_by_id(me)
      tasks = [Users.get_user_by_id(id) for id in [me]]
      def passed_on(): return Users.get_user_by_id(me)
      maybe = Users.get_user_by_id(me)
      if asyncio.iscoroutinefunction(Users.get_user_by_id): maybe = await maybe
      found = [Users.get_user_by_id(me), await Users.get_user_by_id(me), await later, maybe]
      found += [*await asyncio.gather(*tasks), await passed_on(), passed_on()]
      found.append(await asyncio.to_thread(Users.get_user_by_id, me))
      found.append(await asyncio.get_running_loop().run_in_executor(None, passed_on))
      thread = threading.Thread(target=lambda: found.append(asyncio.run(Users.get_user_by_id(me))))
      thread.start(); thread.join()
      assert Chats.get_chat_by_id("local:1") is None and await Chats.get_chat_by_id("") is None
      return [user.name for user in found]`,
    );

    expect(names).toEqual(Array(10).fill('Ana'));
  });

  test('imports what it lacks, and names it when it is used', async () => {
    const skills = `
      from open_webui.models.skills import Skills
      return await Skills.get_skill_by_id("x")`;
    const setting = `
      from open_webui.config import ENABLE_SIGNUP
      return "on" if ENABLE_SIGNUP else "off"`;

    expect(await run(ana, skills)).toEqual(refusal('Skills.get_skill_by_id` is not'));
    expect(await run(ana, setting)).toEqual(refusal('config.ENABLE_SIGNUP` is not'));
    expect(await run(ana, 'Users.delete_user_by_id(me)')).toEqual(refusal('Users.delete_user'));
  });

  test('serves the module names of early versions, and is not loaded for others', async () => {
    const early = await penstock.installPipe(`
from apps.webui.models.users import Users
from open_webui.apps.webui.models.users import User
from utils.misc import get_last_user_message
class Pipe:
    def pipe(self, body, __user__):
        user = Users.get_user_by_id(User(**__user__).id)
        return f"{user.role}: {get_last_user_message(body['messages'])}"`);
    const plain = await penstock.installPipe(`
import sys
class Pipe:
    def pipe(self, body, __request__):
        return str("open_webui" in sys.modules)`);

    expect((await penstock.admin.chat('hi', { model: early.id })).text).toBe('admin: hi');
    expect((await penstock.admin.chat('hi', { model: plain.id })).text).toBe('False');
  });
});

test('a plugin can run `python`, read its own file, and emit an event without a type', async () => {
  const pipe = await penstock.installPipe(`
import subprocess
class Pipe:
    async def pipe(self, body, __event_emitter__):
        await __event_emitter__({"description": "no type"})
        program = "import pydantic, sys; print(sys.stdin.readlines()[1], end='')"
        return subprocess.check_output(["python", "-c", program], stdin=open(__file__), text=True)`);

  expect((await penstock.admin.chat('hi', { model: pipe.id })).text).toBe('import subprocess\n');
});

describe('a capability', () => {
  test('reaches this chat, and others only with a grant, whoever the caller is', async () => {
    const { admin } = penstock;
    const [own, other, bos] = [
      await newChat(admin, 'own'),
      await newChat(admin, 'other'),
      await newChat(bo, 'private'),
    ];
    const titles = (): Promise<unknown[]> =>
      Promise.all(
        [other, bos].map((id) => run(admin, `return Chats.get_chat_title_by_id("${id}")`)),
      );

    await run(admin, 'Chats.update_chat_title_by_id(chat, "renamed")', { chat_id: own });
    expect((await admin.get(`/api/v1/chats/${own}`)).title).toBe('renamed');
    expect(await titles()).toEqual([refusal('`user_data`'), refusal('`user_data`')]);
    await grant('user_data');
    expect(await titles()).toEqual(['other', null]);
    for (const call of [`Users.get_user_by_id("${bo.id}")`, 'Chats.get_chats()']) {
      expect(await run(admin, call)).toEqual(refusal('`all_users_data`'));
    }
    await grant('all_users_data');
    expect(await titles()).toEqual(['other', 'private']);

    const records = await penstock.audit({ action: 'platform.call' });
    const about = records.filter(({ detail }) => detail.id === other);
    expect(about.map(({ outcome }) => outcome)).toEqual(['denied', 'success', 'success']);
    expect(about[0]).toMatchObject({ plugin_id: runner.id, hook: 'chats.get' });
  });

  test("stores a file for the caller, and reads only this chat's files", async () => {
    const path = await run(
      ana,
      `
      _, path = Storage.upload_file(io.BytesIO(b"line\\n" * 300_000), "x_report.txt", {})
      form = FileForm(id="report-1", filename="report.txt", path=path, meta={})
      file = await Files.insert_new_file("system", form)
      return request.app.url_path_for("get_file_content_by_id", id=file.id)`,
    );
    const read = 'return len(open(Storage.get_file(Files.get_file_by_id("report-1").path)).read())';

    expect(await fetchFile(ana, path)).toHaveLength(1_500_000);
    expect(await fetchFile(bo, path)).toBe(404);
    expect(await run(ana, read)).toEqual(refusal('`user_data`'));
    expect(await run(ana, read, { files: [{ type: 'file', id: 'report-1' }] })).toBe(1_500_000);
    await grant('user_data');
    expect(await run(bo, 'return Files.get_file_by_id("report-1")')).toBeNull();
  });

  test("cannot make a file this chat's by naming it in a message", async () => {
    const chat_id = await newChat(ana, 'files');
    const upload = async (name: string) => (await ana.upload(name, name, '?process=false')).body.id;
    const [attached, other] = [await upload('attached.txt'), await upload('other.txt')];
    const turn = (content: string, fields = {}) =>
      run(ana, '', { chat_id, user_message: { content, ...fields } });
    const code = `
      claim = {"content": "/api/v1/files/${other}/content", "files": [{"id": "${other}"}]}
      Chats.upsert_message_to_chat_by_id_and_message_id(chat, "q", claim)
      httpx.post(f"{request.base_url}api/v1/files/?process=false", files={"file": ("made.txt", b"x")},
                 headers={"Authorization": request.headers["authorization"]}).raise_for_status()`;

    expect(await turn(code, { id: 'q', files: [{ id: attached }] })).toBeNull();

    expect(await turn(`Files.get_file_by_id("${other}")`)).toEqual(refusal('`user_data`'));
    const names = await turn('return sorted(file.filename for file in Files.get_files())');
    expect(names).toEqual(['attached.txt', 'made.txt']);
  });

  test('writes and lists only so much', async () => {
    const grow = `
      for _ in range(3):
          Chats.add_message_status_to_chat_by_id_and_message_id(chat, "a", {"text": "x" * 60_000})`;
    const write = `
      for name in "ab":
          _, path = Storage.upload_file(io.BytesIO(b"x" * 1_100_000), name, {})
          Files.insert_new_file(me, FileForm(id=f"large-{name}", filename=name, path=path, meta={}))`;
    const chat_id = await bo.newChat();
    await bo.newChat({ notes: 'x'.repeat(60_000) });

    expect(await run(bo, grow, { chat_id, id: 'a' })).toEqual(refusal('PENSTOCK_MAX_CHAT_MB'));
    expect(await run(bo, write)).toEqual(refusal('in all (PENSTOCK_MAX_UPLOAD_MB)'));
    await grant('user_data');
    expect(await run(bo, 'Chats.get_chats_by_user_id(me)')).toEqual(refusal('MB of chats'));
    expect(await run(bo, 'return len(Chats.get_chats_by_user_id(me, limit=1))')).toBe(1);
  });

  test('stops the turn whose chat it deletes', async () => {
    const code = `
      await Chats.delete_chat_by_id(chat)
      await asyncio.sleep(60)`;
    const turn = ana.begin(code, { model: runner.id, chat_id: await newChat(ana, 'doomed') });

    expect((await turn.ended).code).toBe('cancelled');
  });

  test('ends at Stop, for a request that is half sent and for a call that has returned', async () => {
    const { witness } = penstock;
    const stopped = witness.hold('waiting');
    const inner = `
      def body():
          yield b"{"
          tell("waiting")
          yield b"}"
      def work():
          url, headers = f"{request.base_url}platform/users.get", {"Authorization": request.headers["authorization"]}
          tell(str(httpx.post(url, headers=headers, content=body(), timeout=30).status_code))
      threading.Thread(target=work).start()`;
    const code = `
      await ask(own, ${JSON.stringify(inner)})
      tell("returned")
      await asyncio.sleep(60)`;
    const turn = ana.begin(code, { model: runner.id });
    await expect.poll(() => witness.heard.toSorted()).toEqual(['returned', 'waiting']);

    turn.hangUp();
    await expect.poll(() => penstock.lastTurn()).toContain('pipe.run cancelled');
    stopped.open();

    await expect.poll(() => witness.heard.at(-1)).toBe('401');
  });

  test("reads its own valves, and not another plugin's", async () => {
    expect(await run(ana, 'return Functions.get_function_valves_by_id(own)')).toEqual({});
    expect(await run(penstock.admin, 'Functions.get_function_valves_by_id("other")')).toEqual(
      refusal('only its own valves'),
    );
  });

  test('queries a read-only snapshot of the database, with all_users_data', async () => {
    const query = (statement: string): Promise<unknown> =>
      run(
        ana,
        `
        from sqlalchemy import func, select, text
        from open_webui.internal.db import get_async_db_context
        from open_webui.models.users import User
        async with get_async_db_context() as db:
            return (await db.execute(${statement})).scalar_one()`,
      );
    const count = 'select(func.count()).select_from(User).where(User.is_active == True)';

    expect(await query(count)).toEqual(refusal('`all_users_data`'));
    await grant('all_users_data');
    expect(await query(count)).toBe(3);
    expect(await query('text("SELECT password_hash FROM user")')).toEqual(refusal('no such col'));
    expect(await query('text("DELETE FROM user")')).toEqual(refusal('readonly'));
  });

  test('has a token that works at base_url, for a few routes and nowhere else', async () => {
    const [token, ...answers] = (await run(
      penstock.admin,
      `
      import aiohttp, requests
      url, headers = request.base_url, {"Authorization": request.headers["authorization"]}
      body = {"model": "${MODEL}", "messages": [{"role": "user", "content": "echo"}]}
      async with aiohttp.ClientSession(headers=headers) as session:
          reply = await (await session.post(f"{url}api/chat/completions", json=body)).json()
      file = requests.post(f"{url}/api/v1/files/", headers=headers, files={"file": ("a.txt", b"up")})
      return [
          request.state.token.credentials,
          reply["choices"][0]["message"]["content"],
          requests.get(f"{url}api/v1/files/{file.json()['id']}/content", headers=headers).text,
          httpx.get(f"{url}api/v1/functions/export", headers=headers).status_code,
          httpx.get(f"{url}api/models").status_code,
      ]`,
    )) as string[];

    expect(answers).toEqual(['echo', 'up', 403, 401]);
    expect((await penstock.withToken(token!).request('GET', '/api/models')).status).toBe(401);
  });

  test('serves a background task for a while after the turn, and then ends', async () => {
    const over = penstock.witness.hold('waiting');
    await run(
      ana,
      `
      async def work():
          await asyncio.to_thread(tell, "waiting")
          tell((await ask("${model}", "late"))["choices"][0]["message"]["content"])
          try:
              while await Users.get_user_by_id(me): await asyncio.sleep(0.3)
          except Exception as error:
              tell(str(error.status_code))
      asyncio.kept = asyncio.create_task(work())`,
    );
    over.open();

    const { witness } = penstock;
    await expect.poll(() => witness.heard, { timeout: 15_000 }).toEqual(['waiting', 'late', '401']);
  });

  test("runs the turn's tools, and no others", async () => {
    const source = 'class Tools:\n    def double(self, n: int):\n        return n * 2';
    const tool = await penstock.installTool(source, { access: 'public' });
    const code = `
      from open_webui.utils.tools import get_tools
      tools = await get_tools(request, ["${tool.id}"], None, {})
      return await tools["double"]["callable"](n=21)`;

    expect(await run(ana, code)).toEqual(refusal("not one of this turn's"));
    expect(await run(ana, code, { tool_ids: [tool.id] })).toBe('42');
    expect(await penstock.lastTurn()).toContain('tool.run:double success');
  });
});

describe("a plugin's own model call", () => {
  test('passes the request hooks, streamed or not, and is audited with the turn', async () => {
    await penstock.installFilter(`
class Filter:
    def request(self, body):
        if body["model"] == "${model}":
            body["messages"][-1]["content"] = body["messages"][-1]["content"].replace("4111", "****")
        return body`);
    const answers = await run(
      ana,
      `
      whole = await ask("${model}", "card 4111")
      stream = await ask("${model}", [{"type": "text", "text": "pin 4111"}], stream=True)
      events = [event.decode().removeprefix("data: ") async for event in stream.body_iterator]
      deltas = [choice["delta"] for event in events[:-1] for choice in json.loads(event)["choices"]]
      text = "".join(delta.get("content") or "" for delta in deltas)
      return [whole["choices"][0]["message"]["content"], text, events[-1].strip()]`,
    );

    expect(answers).toEqual(['card ****', 'pin ****', '[DONE]']);
    expect(await penstock.lastTurn()).toEqual([
      ...Array(3).fill('filter.run:request success'),
      ...Array(2).fill('model.call success'),
      'pipe.run success',
      ...Array(2).fill('platform.call success'),
    ]);
  });

  test('is refused a model that the caller may not use', async () => {
    expect(await run(ana, `await ask("${MODEL}", "hi")`)).toEqual(refusal('was not found'));
    expect(penstock.model.requests).toEqual([]);
    expect(await penstock.lastTurn()).toContain('platform.call denied');
  });

  test("gives the model's tool calls back to the plugin", async () => {
    penstock.model.script(callTools({ name: 'look', arguments: { at: 'sky' } }));
    const code = `
      reply = await ask("${model}", "hi", tools=[{"type": "function", "function": {"name": "look"}}])
      return reply["choices"][0]["message"]["tool_calls"][0]["function"]`;

    expect(await run(ana, code)).toEqual({ name: 'look', arguments: '{"at":"sky"}' });
  });

  test('does not enter the hook that made it', async () => {
    await penstock.installFilter(`
from open_webui.utils.chat import generate_chat_completion
class Filter:
    async def request(self, body, __request__):
        reply = await generate_chat_completion(__request__, body, None)
        body["messages"][-1]["content"] = reply["choices"][0]["message"]["content"]
        return body`);
    penstock.model.script(say('rewritten'));

    expect((await ana.chat('hi', { model })).text).toBe('rewritten');
    expect(penstock.model.requests).toHaveLength(2);
  });

  test('goes at most four deep', async () => {
    const code = `
      tell("entered")
      again = await ask(own, (await request.json())["messages"][-1]["content"])
      return json.loads(again["choices"][0]["message"]["content"])`;

    expect(await run(ana, code)).toEqual(refusal('PENSTOCK_MAX_CALL_DEPTH'));
    expect(penstock.witness.heard).toHaveLength(5);
  });

  test("ends with the turn's time for background tasks", async () => {
    penstock.model.script(say('…', hang));
    const inner = JSON.stringify(`await ask("${model}", "hi")`);

    await run(ana, `asyncio.kept = asyncio.create_task(ask(own, ${inner}))`);

    await expect.poll(() => penstock.model.requests[0]?.aborted, { timeout: 15_000 }).toBe(true);
  });

  test('that ran a pipe tells the client not to retry the turn', async () => {
    await penstock.installFilter(`
from open_webui.utils.chat import generate_chat_completion
class Filter:
    async def inlet(self, body, __request__):
        await generate_chat_completion(__request__, {**body, "model": "${runner.id}"}, None)`);
    penstock.model.script(say(cut));

    const messages = [{ role: 'user', content: 'pass' }];
    const { status, headers } = await ana.request('POST', '/v1/chat/completions', {
      model,
      messages,
    });

    expect([status, headers.get('x-should-retry')]).toEqual([502, 'false']);
  });

  test('ends with a stopped turn, even in the background', async () => {
    penstock.model.script(say('…', hang));
    const code = `
      asyncio.kept = asyncio.create_task(ask("${model}", "hi"))
      await asyncio.sleep(60)`;
    const turn = ana.begin(code, { model: runner.id });
    await expect.poll(() => penstock.model.requests).toHaveLength(1);
    turn.hangUp();

    await expect.poll(() => penstock.model.requests[0]!.aborted).toBe(true);
    await expect.poll(() => penstock.lastTurn()).toContain('model.call cancelled');
  });
});
