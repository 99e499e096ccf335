import { once } from 'node:events';
import { setImmediate as settle } from 'node:timers/promises';

import { Fault, type Service } from '@penstock/protocol';
import type { Handlers } from '@penstock/rpc';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';

import { Bus } from './bus.ts';
import { MemoryWire } from './memory-wire.ts';

const service = {
  name: 'echo',
  client: {},
  server: { echo: { params: z.array(z.string()), item: z.string(), result: z.string() } },
} satisfies Service;
type Echo = Handlers<typeof service.server>['echo'];

/** Refuses what NATS would, and loses what a test tells it to. */
class NarrowWire extends MemoryWire {
  messages = 0;
  loses: (message: string) => boolean = () => false;

  override publish(subject: string, bytes: Uint8Array, bounceTo: string): void {
    expect(bytes.length).toBeLessThanOrEqual(this.maxPayload);
    this.messages++;
    if (!this.loses(Buffer.from(bytes).toString())) super.publish(subject, bytes, bounceTo);
  }
}

/** Sends each text back as an item. One that says "wait" holds the call until it is cancelled. */
const echo: Echo = async (texts, call) => {
  for (const text of texts) {
    await call.send(text, 'lazy');
    if (text === 'wait') await once(call.signal, 'abort');
  }
  return 'done';
};

async function network({ maxPayload = 512, servers = 1, handler = echo } = {}) {
  const wire = new NarrowWire(maxPayload);
  const [client, ...workers] = Array.from(
    { length: servers + 1 },
    () => new Bus(wire, { role: 'api', pool: 'default' }),
  );
  onTestFinished(() => [client!, ...workers].forEach((bus) => bus.close()));
  const served: { worker: Bus; ending?: Fault }[] = [];
  const listening = workers.map((worker) =>
    worker.listen(service, 'default', (session) => {
      const state: (typeof served)[number] = { worker };
      served.push(state);
      session.serve({ echo: handler }).onEnd((reason) => (state.ending = reason));
    }),
  );
  const stops = await Promise.all(listening);

  const open = (pool = 'default') => client!.open(service, pool, {});
  const call = (texts: string[], session = open()) => {
    const items: string[] = [];
    const result = session.call('echo', texts, { onItem: (item) => void items.push(item) });
    return { items, session, outcome: result.catch(({ code }: Fault) => code) };
  };
  return { wire, client: client!, workers, served, stops, open, call };
}

beforeEach(() => void vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] }));
afterEach(() => void vi.useRealTimers());

/** Lets heartbeats travel, as they would in that many seconds. */
async function pass(seconds: number) {
  for (let second = 0; second < seconds; second++) {
    vi.advanceTimersByTime(1000);
    await new Promise((resolve) => setTimeout(resolve, 25));
    await settle();
  }
}

async function waiting<Call extends { items: string[] }>(call: Call) {
  while (call.items.length === 0) await settle();
  return call;
}

test('frames of any size arrive whole and in order, across sessions and servers', async () => {
  const { call } = await network({ servers: 3 });
  const text = fc.string({ unit: 'binary', maxLength: 400, size: 'max' });
  const sessions = fc.array(fc.array(text, { maxLength: 5 }), { maxLength: 5 });
  const property = fc.asyncProperty(sessions, async (all) => {
    const calls = all.map((texts) => call(texts));
    await Promise.all(calls.map(({ outcome }) => outcome));
    expect(calls.map(({ items }) => items)).toEqual(all);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('a session keeps to one server, and sessions are spread over all', async () => {
  const { call, open, served } = await network({ servers: 2 });
  for (const session of Array.from({ length: 40 }, () => open())) {
    for (const text of ['one', 'two']) expect(await call([text], session).outcome).toBe('done');
  }
  expect(served).toHaveLength(40);
  expect(new Set(served.map(({ worker }) => worker)).size).toBe(2);
});

test("many sessions' items share a message", async () => {
  const { call, wire } = await network({ maxPayload: 1024 * 1024 });

  const calls = Array.from({ length: 20 }, () => call(Array(50).fill('chunk')));
  await Promise.all(calls.map(({ outcome }) => outcome));

  expect(calls.flatMap(({ items }) => items)).toHaveLength(1000);
  expect(wire.messages).toBe(20 + 1);
});

test('a pool that nobody serves gives no_worker, and a server that leaves keeps its sessions', async () => {
  const { call, open, client, stops } = await network();
  expect(await client.isServed(service, 'default')).toBe(true);
  expect(await call(['x'.repeat(2000)], open('gpu')).outcome).toBe('no_worker');
  const running = await waiting(call(['wait']));

  stops[0]!();

  expect(await client.isServed(service, 'default')).toBe(false);
  expect(await call([]).outcome).toBe('no_worker');
  expect(await call([], running.session).outcome).toBe('done');
});

test('a session that is closed before its server has answered is closed there too', async () => {
  const { call, served } = await network();
  const { session, outcome } = call(['wait']);
  await settle();

  session.close();

  expect(await outcome).toBe('cancelled');
  await expect.poll(() => served[0]?.ending).toBeDefined();
});

test('a call that follows the opening by a few promises travels with it', async () => {
  const { wire, open, call } = await network();
  const sent: string[] = [];
  wire.loses = (message) => !sent.push(message);
  const session = open();
  for (let hop = 0; hop < 3; hop++) await Promise.resolve();

  await call(['early'], session).outcome;

  expect(sent[0]).toContain('early');
});

describe('a session ends on both sides', () => {
  test('when its server shuts down', async () => {
    const { call, workers, served } = await network();
    const { outcome } = await waiting(call(['wait']));

    workers[0]!.close();

    expect(await outcome).toBe('worker_lost');
    expect(served[0]?.ending).toBeDefined();
  });

  test('when heartbeats stop, and not while it is merely quiet', async () => {
    const { call, wire, served } = await network();
    const { outcome } = await waiting(call(['wait']));
    await pass(20);
    expect(served[0]?.ending).toBeUndefined();

    wire.loses = () => true;
    await pass(8);

    expect(await outcome).toBe('worker_lost');
    expect(served[0]?.ending?.code).toBe('worker_lost');
  });

  test('when its opening is lost, without claiming that nothing started', async () => {
    const { call, wire } = await network();
    wire.loses = () => true;
    const { outcome } = call([]);
    await pass(8);
    expect(await outcome).toBe('worker_lost');
  });

  test('when a frame is lost, even its last, while others go on', async () => {
    const { call, wire, served } = await network();
    const [lossy, other] = [await waiting(call(['wait'])), await waiting(call(['wait']))];
    wire.loses = (text) => text.includes('"item"') && text.includes('lost');

    const { items, outcome } = call(['lost'], lossy.session);
    await pass(2);

    expect(await outcome).toBe('worker_lost');
    expect(items).toEqual([]);
    expect(served.map(({ ending }) => ending?.code)).toEqual(['worker_lost', undefined]);
    expect(await call([], other.session).outcome).toBe('done');
  });

  test('when it carries a malformed frame, while others in the same message go on', async () => {
    const { call, served } = await network({
      handler([text]) {
        if (text === 'bad') throw new Fault('provider_error', 'Moved', { status: 302 });
        return 'done';
      },
    });

    const outcomes = ['good', 'bad', 'good'].map((text) => call([text]).outcome);
    await pass(2);

    expect(await Promise.all(outcomes)).toEqual(['done', 'worker_lost', 'done']);
    expect(served.map(({ ending }) => Boolean(ending))).toEqual([false, true, false]);
  });
});

test('messages that are not packets are dropped', async () => {
  const { call, wire, served } = await network();
  for (const junk of [
    '',
    'no header',
    'a.b.p 1 0 1\nnot JSON',
    'a.b.p 1 0 1\n[]',
    'a.b.p 1 0 1\n[["a"]]',
  ]) {
    wire.publish('penstock.v1.echo.default', Buffer.from(junk), 'nowhere');
  }
  expect(await call([]).outcome).toBe('done');
  expect(served).toHaveLength(1);
});
