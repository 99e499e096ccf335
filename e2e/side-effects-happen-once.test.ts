import { setTimeout as sleep } from 'node:timers/promises';

import { callTools, httpError, type Turn, usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

const penstock = usePenstock({ replicas: 2, settings: { PENSTOCK_QUESTION_TIMEOUT_SECONDS: '4' } });

const witnessed = { witnessed: true };
/** As applications use the client: it retries a 5xx twice unless it is told not to. */
const retrying = { maxRetries: 2 };

async function payingTool(afterwards: string, policy = {}) {
  const source = `
import os, time
class Tools:
    def pay(self):
        tell("paid")
        ${afterwards}`;
  const tool = await penstock.installTool(source, { ...witnessed, policy });
  return { tool_ids: [tool.id] };
}

/** The model calls the tool whenever a turn starts, so a retried turn would pay again. */
function payThen(reply?: ReturnType<typeof httpError>) {
  if (!reply) return penstock.model.script(callTools({ name: 'pay' }));
  penstock.model.always(({ body }) =>
    body.messages.length === 1 ? callTools({ name: 'pay' }) : reply,
  );
}

describe('a client that retries', () => {
  test('may do so while nothing has run', async () => {
    const fields = await payingTool('return "Paid"');
    penstock.model.script(httpError(503), callTools({ name: 'pay' }));

    expect(await penstock.admin.chat('Pay', fields, retrying)).toMatchObject({ text: 'Paid' });
    expect(penstock.witness.heard).toEqual(['paid']);
  });

  test.each([false, true])('is told not to once a tool has run (stream: %s)', async (stream) => {
    const fields = await payingTool('return "Paid"');
    payThen(httpError(503));

    const error = await penstock.admin.begin('Pay', { ...fields, stream }, retrying).ended;

    expect(error.message).toContain('answered 503');
    expect(penstock.witness.heard).toEqual(['paid']);
  });

  test('is told not to once a pipe has started', async () => {
    const source = 'import os\nclass Pipe:\n  def pipe(self, body): tell("paid"); os._exit(1)';
    const pipe = await penstock.installPipe(source, witnessed);

    const fields = { model: pipe.id, stream: false };
    const error = await penstock.admin.begin('Pay', fields, retrying).ended;

    expect(error.status).toBe(502);
    expect(error.headers.get('x-should-retry')).toBe('false');
    expect(penstock.witness.heard).toEqual(['paid']);
  });
});

describe('a tool is not run again', () => {
  test.each([
    ['raises', 'raise ConnectionError("reset")', 'plugin_error', {}],
    ['dies', 'os._exit(1)', 'plugin_crashed', {}],
    ['overruns', 'time.sleep(600)', 'timeout', { timeout_seconds: 1 }],
  ])('when it %s, and the model reads why', async (_, afterwards, type, policy) => {
    const fields = await payingTool(afterwards, policy);
    payThen();

    const { text } = await penstock.admin.chat('Pay', fields, retrying);

    expect(JSON.parse(text)).toMatchObject({ error: { type, message: expect.any(String) } });
    expect(penstock.witness.heard).toEqual(['paid']);
    expect(await penstock.lastTurn()).toContain('tool.run:pay failure');
  });

  test.runIf(penstock.topology === 'cluster')('when its worker is replaced', async () => {
    const fields = await payingTool('return "Paid"');
    const paid = penstock.witness.hold('paid');
    payThen(httpError(500));
    const turn = penstock.admin.begin('Pay', { ...fields, stream: false }, retrying);
    await paid.reached;

    await penstock.kill('tool-runner');
    await penstock.start();

    const error = await turn.ended;
    expect(error).toMatchObject({ status: 502, code: 'worker_lost' });
    expect(error.headers.get('x-should-retry')).toBe('false');
    expect(penstock.witness.heard).toEqual(['paid']);
    expect(penstock.model.requests).toHaveLength(1);
  });
});

describe('a question', () => {
  async function asking(type: string, fields = {}, policy = {}) {
    const source = `
class Tools:
    async def pay(self, __event_call__):
        return repr(await __event_call__({"type": "${type}", "data": {"title": "Pay?"}}))`;
    const tool = await penstock.installTool(source, { policy });
    payThen();
    return penstock.admin.begin('Pay', { tool_ids: [tool.id], include_events: true, ...fields });
  }

  /** Waits for the turn's question, and gives the route that answers it. */
  async function routeOf(turn: Turn) {
    const question = () => turn.events.find((event) => event.call_id);
    await expect.poll(question).toMatchObject({ data: { title: 'Pay?' } });
    return `/api/v1/turns/${turn.id}/calls/${question()?.call_id}`;
  }

  async function answerOf(turn: Turn) {
    expect(await turn.ended).toBeUndefined();
    return turn.text;
  }

  test('is answered once, by its own user, through any replica', async () => {
    const stranger = await penstock.addUser();
    const turn = await asking('input');
    const route = await routeOf(turn);
    const answer = async (client: typeof stranger, value: string) =>
      (await client.on(1).request('POST', route, { value })).status;

    expect(await answer(stranger, 'theirs')).toBe(404);
    expect(await answer(penstock.admin, 'mine')).toBe(200);
    expect(await answer(penstock.admin, 'again')).toBe(404);
    expect(await answerOf(turn)).toBe("'mine'");
  });

  test.each([{ include_events: false }, { stream: false }])(
    'that nobody can answer is a no (%o)',
    async (fields) => {
      expect(await answerOf(await asking('confirmation', fields))).toBe('False');
    },
  );

  test("that times out is a no, and the wait is not counted as the tool's time", async () => {
    const turn = await asking('confirmation', {}, { timeout_seconds: 2 });
    const route = await routeOf(turn);

    expect(await answerOf(turn)).toBe('False');
    expect((await penstock.admin.request('POST', route, { value: true })).status).toBe(404);
  });

  test("may be answered after the tool's own time would have run out", async () => {
    const turn = await asking('input', {}, { timeout_seconds: 1 });
    const route = await routeOf(turn);

    await sleep(1200);
    await penstock.admin.on(1).post(route, { value: 'late' });

    expect(await answerOf(turn)).toBe("'late'");
  });

  test('that would run a script in the browser needs a grant', async () => {
    const refused = await asking('execute');
    await refused.ended;
    expect(refused.events.map(({ type }) => type)).not.toContain('execute');

    const granted = await asking('execute', {}, { grants: ['browser_script'] });
    await penstock.admin.post(await routeOf(granted), { value: 42 });
    expect(await answerOf(granted)).toBe('42');
  });
});
