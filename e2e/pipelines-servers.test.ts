import { hang, httpError, type Loose, MODEL, raw, say, sse, usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

import { connector, type Heard, StandIn } from './connections.fixture.ts';

const penstock = usePenstock({ replicas: 2, settings: { PENSTOCK_PROVIDER_RETRIES: '2' } });
const connect = connector(penstock);

const ROUTES = '/api/v1/pipelines';
const SECRET = 'sk-the-filters-secret';

const filter = (id: string, priority = 0, pipelines = ['*']) => ({
  id,
  pipeline: { type: 'filter', pipelines, priority, valves: true },
});

/** Signs the last message, so that an answer shows which hooks ran and in what order. */
const signing =
  (mark: string) =>
  ({ body: { body } }: Heard) => {
    const last = body.messages.at(-1);
    const signed = { ...last, content: `${last.content} ${mark}` };
    return { ...body, messages: [...body.messages.slice(0, -1), signed] };
  };

async function serverWith(entries: Loose[], config = {}) {
  const server = await StandIn.start({ 'GET /models': () => ({ data: entries, pipelines: true }) });
  for (const { id } of entries) {
    server.routes[`POST /${id}/filter/inlet`] = signing(`>${id}`);
    server.routes[`POST /${id}/filter/outlet`] = signing(`<${id}`);
  }
  await connect({ url: server.url, key: 'server-key', config });
  return server;
}

const setPolicy = (id: string, policy: object) =>
  penstock.admin.post(`${ROUTES}/${id}/policy?urlIdx=1`, policy);

describe("a Pipelines server's filters", () => {
  test("run among the plugins' by priority, for the models that they name, and are audited", async () => {
    const own = await penstock.installFilter(`
class Filter:
    def inlet(self, body):
        body["messages"][-1]["content"] += " >own"
        return body`);
    const server = await serverWith([
      filter('late', 5, [MODEL]),
      filter('early'),
      filter('other', 0, ['another']),
    ]);
    const model = await penstock.addPreset();

    const { id, text } = await penstock.admin.chat('Hi', { model, chat_id: 'local:1' });

    expect(text).toBe('Hi >early >own >late <early <late');
    expect(server.posts[0]!.body).toMatchObject({
      user: { id: penstock.admin.id, email: penstock.admin.email, role: 'admin' },
      body: { model, metadata: { chat_id: 'local:1' } },
    });
    expect(penstock.model.requests[0]!.body).not.toHaveProperty('metadata');
    const records = await penstock.audit({ turn_id: id, action: 'filter.run' });
    expect(records.map((one) => `${one.plugin_id} ${one.hook} ${one.outcome}`)).toEqual([
      'pipeline:early inlet success',
      `${own.id} inlet success`,
      'pipeline:late inlet success',
      'pipeline:early outlet success',
      'pipeline:late outlet success',
    ]);
    await expect(penstock.admin.chat('Hi', { model: 'early' })).rejects.toThrow('not found');
  });

  test('hold an answer until their outlets have run, unless the policy says otherwise', async () => {
    const server = await serverWith([filter('mask')]);
    server.routes['POST /mask/filter/outlet'] = ({ body: { body } }) => ({
      ...body,
      messages: [{ role: 'assistant', content: '[masked]' }],
    });
    penstock.model.always(say('a ', 'secret'));

    const held = await penstock.admin.chat('Hi', { stream: true });
    expect([held.text, JSON.stringify(held.parts).includes('secret')]).toEqual(['[masked]', false]);

    expect(await setPolicy('mask', { outlet: 'after' })).toMatchObject({ on_error: 'block' });
    expect((await penstock.admin.on(1).chat('Hi', { stream: true })).text).toBe('a secret');
  });

  test("an error body is the caller's refusal, and never travels on as the request", async () => {
    const server = await serverWith([filter('limit'), filter('next', 1)]);
    const refusals = [
      [httpError(429, { detail: 'Slow down' }, { 'retry-after': '9' }), /^429 Slow down/],
      [httpError(500, { detail: 'Toxic message detected' }), /^400 Toxic message detected/],
      [httpError(502, '<html>'), /^502 .*pipeline:limit.*answered 502/],
      [{ detail: 'An error with status 200' }, /^502 .*unusable/],
      [null, /^502 .*unusable/],
    ] as const;

    for (const [reply, reason] of refusals) {
      server.routes['POST /limit/filter/inlet'] = () => reply;
      await expect(penstock.admin.chat('Hi')).rejects.toThrow(reason);
    }

    expect(new Set(server.posts.map(({ line }) => line))).toEqual(
      new Set(['POST /limit/filter/inlet']),
    );
    expect(penstock.model.requests).toEqual([]);
    await setPolicy('limit', { on_error: 'skip' });
    expect((await penstock.admin.chat('Hi')).text).toBe('Hi >next <limit <next');
  });

  test("an outlet's error gives nothing of the answer away", async () => {
    const server = await serverWith([filter('check')]);
    server.routes['POST /check/filter/outlet'] = () => httpError(500, { detail: 'Found a secret' });
    penstock.model.always(say('a secret'));

    const turn = penstock.admin.begin('Hi');

    expect((await turn.ended).message).not.toContain('secret');
    expect(turn.text).toBe('');
  });

  test('are held to their deadline, and cancelled with their turn', async () => {
    const server = await serverWith([filter('slow')]);
    server.routes['POST /slow/filter/inlet'] = () => raw(hang);

    const turn = penstock.admin.begin('Hi');
    await expect.poll(() => server.posts).toHaveLength(1);
    turn.hangUp();
    await expect.poll(() => server.posts[0]!.aborted).toBe(true);
    await expect.poll(() => penstock.lastTurn()).toContain('filter.run:inlet cancelled');

    await setPolicy('slow', { timeout_seconds: 0.1 });
    await expect(penstock.admin.chat('Hi')).rejects.toThrow(/504.*timeout_seconds/);
  });

  test('block their turns while the server is down and cannot be listed', async () => {
    const server = await serverWith([filter('guard', 0, ['guarded'])]);
    const model = await penstock.addPreset({ id: 'guarded' });
    server.isDown = true;
    // With a new key, no list of its filters is left in any replica's memory.
    await connect({ url: server.url, key: 'another-key' });
    const admin = penstock.admin.on(1);

    await expect(admin.chat('Hi', { model })).rejects.toThrow(/502.*pipeline:guard/);
    expect(penstock.model.requests).toEqual([]);
    expect((await admin.chat('Hi')).text).toBe('Hi');

    await setPolicy('guard', { on_error: 'skip' });
    expect((await admin.chat('Hi', { model })).text).toBe('Hi');
  });

  test('block every turn until a server that is declared as one has been listed', async () => {
    const server = await StandIn.start({ 'GET /models': () => ({ data: [], pipelines: true }) });
    server.isDown = true;
    await connect({ url: server.url, config: { provider: 'pipelines' } });

    await expect(penstock.admin.chat('Hi')).rejects.toThrow(/503.*which filters/);

    server.isDown = false;
    await expect.poll(() => penstock.admin.chat('Hi')).toMatchObject({ text: 'Hi' });
  });
});

describe("a Pipelines server's model", () => {
  const rag = { id: 'rag.small', name: 'RAG', pipeline: { type: 'manifold', valves: false } };

  test('gets the user, emits events, and has its own hooks nearest to it', async () => {
    const server = await serverWith([rag, filter('log', 0, ['rag.small'])], { prefix_id: 'lab' });
    const status = { type: 'status', data: { description: 'Searching' } };
    server.routes['POST /chat/completions'] = ({ body }) =>
      raw(
        sse(
          { event: status },
          { event: { type: 'execute', data: { code: 'steal()' } } },
          { id: 'rag-1', choices: [{ index: 0, delta: { content: body.messages[0].content } }] },
        ),
      );

    const fields = { model: 'lab.rag.small', stream: true, include_events: true };
    const { text, events } = await penstock.admin.chat('Hi', fields);

    expect(text).toBe('Hi >log >rag.small <rag.small <log');
    expect(events).toEqual([status]);
    expect(server.posts[1]!.body.body.model).toBe('rag.small');
    expect(server.posts[2]!.body).toMatchObject({ model: 'rag.small', user: { role: 'admin' } });
  });

  test('is never called twice, since it may have acted', async () => {
    const server = await serverWith([rag]);
    server.routes['POST /chat/completions'] = () => httpError(503);

    const error = await penstock.admin.begin('Hi', { model: rag.id, stream: false }).ended;

    expect([error.status, error.headers.get('x-should-retry')]).toEqual([503, 'false']);
    expect(server.posts.filter(({ line }) => line.includes('completions'))).toHaveLength(1);
  });
});

describe('administration', () => {
  test('valves keep their secrets, and a change of them is seen at once on every replica', async () => {
    const entry = filter('trace', 0, []);
    const server = await serverWith([entry]);
    let valves: Loose = { pipelines: [], api_key: SECRET };
    const properties = {
      pipelines: { type: 'array' },
      api_key: { type: 'string', default: SECRET },
    };
    Object.assign(server.routes, {
      'GET /trace/valves': () => valves,
      'GET /trace/valves/spec': () => ({ properties }),
      'POST /trace/valves/update': ({ body }: Heard) => {
        if (!body.pipelines.map) return httpError(500, { detail: `Bad: ${JSON.stringify(body)}` });
        entry.pipeline.pipelines = body.pipelines;
        return (valves = body);
      },
    });
    const path = (rest: string) => `${ROUTES}/trace/valves${rest}?urlIdx=1`;
    expect((await penstock.admin.on(1).chat('Hi')).text).toBe('Hi');

    const shown = await penstock.admin.get(path(''));
    const refused = await penstock.admin.request('POST', path('/update'), { pipelines: 1 });
    const saved = await penstock.admin.post(path('/update'), { ...shown, pipelines: ['*'] });

    expect(refused.status).toBe(400);
    expect(valves).toEqual({ pipelines: ['*'], api_key: SECRET });
    expect((await penstock.admin.on(1).chat('Hi')).text).toBe('Hi >trace <trace');
    const records = await penstock.audit({ action: 'pipeline.update_valves' });
    expect(records.map(({ outcome }) => outcome)).toEqual(['failure', 'success']);
    const spec = await penstock.admin.get(path('/spec'));
    expect(JSON.stringify([shown, refused.body, saved, spec, records])).not.toContain(SECRET);
  });

  test('pipelines are listed, uploaded, added and deleted, on Pipelines servers only', async () => {
    const server = await serverWith([]);
    for (const line of [
      'GET /pipelines',
      'POST /pipelines/upload',
      'POST /pipelines/add',
      'DELETE /pipelines/delete',
    ]) {
      server.routes[line] = () => ({ status: true });
    }
    const upload = (name: string) => {
      const form = new FormData();
      form.set('file', new Blob(['class Pipeline: pass']), name);
      form.set('urlIdx', '1');
      return penstock.admin.request('POST', `${ROUTES}/upload`, form);
    };
    const url = `${server.url}/mine.py`;

    expect(await penstock.admin.get(`${ROUTES}/list`)).toEqual({
      data: [{ url: server.url, idx: 1 }],
    });
    expect(await penstock.admin.get(`${ROUTES}/?urlIdx=1`)).toEqual({ status: true });
    expect([(await upload('mine.py')).status, (await upload('mine.sh')).status]).toEqual([
      200, 422,
    ]);
    await penstock.admin.post(`${ROUTES}/add`, { url, urlIdx: 1 });
    await penstock.admin.delete(`${ROUTES}/delete`, { id: 'mine', urlIdx: 1 });

    expect(server.posts).toMatchObject([
      {
        headers: { authorization: 'Bearer server-key' },
        body: expect.stringMatching(/filename="mine.py".*class Pipeline: pass/s),
      },
      { body: { url } },
      { body: { id: 'mine' } },
    ]);
    expect(await penstock.audit({ action: 'pipeline.create' })).toHaveLength(2);
    await expect(penstock.admin.get(`${ROUTES}/?urlIdx=0`)).rejects.toThrow('404');
  });
});
