import { once } from 'node:events';
import { setImmediate as settle, setTimeout as sleep } from 'node:timers/promises';

import { Fault, type Frame, nothing } from '@penstock/protocol';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';

import type { Carrier, Handlers, Served } from './contracts.ts';
import { Session } from './session.ts';

const methods = {
  work: { params: z.string(), item: z.string(), result: z.string() },
  ping: { params: nothing, result: nothing },
  hint: { params: z.string() },
};
type Methods = typeof methods;
type Side = Session<Methods, Methods>;

const defaults: Handlers<Methods> = { work: (text) => text, ping: () => null, hint: () => {} };

/** Two sessions that exchange their frames as JSON. Without handlers, the server is not serving. */
function connect(handlers?: Partial<Handlers<Methods>>) {
  const carrierTo = (other: () => Side): Carrier => ({
    blame: 'plugin_error',
    send(frame) {
      const text = JSON.stringify(frame);
      queueMicrotask(() => other().receive(JSON.parse(text)));
      return text.length;
    },
  });
  const [toServer, toClient] = [carrierTo(() => server), carrierTo(() => client)];
  const client: Side = new Session(toServer, methods, methods).serve(defaults);
  const server: Side = new Session(toClient, methods, methods);
  if (handlers) server.serve({ ...defaults, ...handlers });
  return { client, server };
}

/** A server whose work lasts until it is cancelled. */
function connectWaiting() {
  const signals: AbortSignal[] = [];
  const work = (_: string, { signal }: Served<string>) => {
    signals.push(signal);
    return sleep(60_000, 'never', { signal });
  };
  return { ...connect({ work }), signals };
}

const endOf = (session: Side) => new Promise<Fault>((resolve) => session.onEnd(resolve));

test("each call's items arrive one at a time, in order, and before its result", async () => {
  const items = fc.array(fc.record({ text: fc.string(), isSlow: fc.boolean() }));
  const property = fc.asyncProperty(fc.array(items, { maxLength: 4 }), async (calls) => {
    const { client } = connect({
      async work(index, call) {
        for (const { text } of calls[Number(index)]!) await call.send(text);
        return index;
      },
    });

    const received = calls.map(async (plan, index) => {
      const seen: string[] = [];
      const onItem = (text: string) => {
        const keep = () => void seen.push(text);
        return plan[seen.length]!.isSlow ? settle().then(keep) : keep();
      };
      const result = await client.call('work', String(index), { onItem });
      return [...seen, result];
    });

    expect(await Promise.all(received)).toEqual(
      calls.map((plan, index) => [...plan.map(({ text }) => text), String(index)]),
    );
  });
  await fc.assert(property, { seed: 1 });
});

test('frames wait for the handlers, and a handler may call back', async () => {
  const { client, server } = connect();
  client.note('hint', 'early');
  const result = client.call('work', 'call');
  await settle();

  let hint = '';
  server.serve({
    ...defaults,
    hint: (text) => void (hint = text),
    work: (text) => server.call('work', `${hint} ${text}`),
  });

  expect(await result).toBe('early call');
});

test("a fault crosses with its details, and a bug's message does not", async () => {
  const { client } = connect({
    work(kind) {
      throw kind === 'fault' ? new Fault('timeout', 'Too slow', { line: 3 }) : new Error('private');
    },
  });
  const failureOf = (kind: string) => client.call('work', kind).catch(({ data }: Fault) => data);

  expect(await failureOf('fault')).toEqual({ code: 'timeout', message: 'Too slow', line: 3 });
  expect(await failureOf('bug')).toEqual({ code: 'internal', message: 'Internal error.' });
});

describe('back-pressure', () => {
  function flood(signal?: AbortSignal) {
    const reader = new EventTarget();
    const reading = once(reader, 'start');
    const counts = { sent: 0, received: 0 };
    const { client, server } = connect({
      async work(_, call) {
        while (counts.sent < 1000 && !call.signal.aborted) {
          counts.sent++;
          await call.send('x'.repeat(10 * 1024));
        }
        return 'done';
      },
    });
    const onItem = () =>
      reading.then(() => {
        counts.received++;
      });
    const result = client.call('work', '', { onItem, signal });
    return { client, server, counts, result, read: () => reader.dispatchEvent(new Event('start')) };
  }

  test('holds a sender to one window, and spares other calls', async () => {
    const { client, counts, result, read } = flood();
    await settle();
    expect(await client.call('ping', null)).toBeNull();
    expect(counts).toEqual({ sent: 26, received: 0 });

    read();

    expect(await result).toBe('done');
    expect(counts).toEqual({ sent: 1000, received: 1000 });
  });

  test('lets go of a sender that is cancelled', async () => {
    const controller = new AbortController();
    const { counts, result, read } = flood(controller.signal);
    await settle();

    controller.abort();
    await settle();
    read();

    await result;
    expect(counts.sent).toBe(26);
  });
});

describe('cancelling', () => {
  test('stops that call alone, as cancelled and not as a bug', async () => {
    const { client, signals } = connectWaiting();
    const controller = new AbortController();
    const cancelled = client.call('work', '', { signal: controller.signal });
    const other = client.call('work', '');
    await settle();

    controller.abort();

    await expect(cancelled).rejects.toMatchObject({ code: 'cancelled' });
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
    client.close();
    await expect(other).rejects.toMatchObject({ code: 'cancelled' });
  });

  test('settles only once the work has stopped, and drops later items', async () => {
    const steps: string[] = [];
    const { client } = connect({
      async work(_, call) {
        await once(call.signal, 'abort');
        await call.send('late');
        await settle();
        steps.push('stopped');
        return 'settled';
      },
    });
    const controller = new AbortController();
    const onItem = (item: string) => void steps.push(item);
    const result = client.call('work', '', { signal: controller.signal, onItem });

    controller.abort();
    steps.push(await result);

    expect(steps).toEqual(['stopped', 'settled']);
  });

  test('beforehand starts nothing', async () => {
    const { client, signals } = connectWaiting();
    const reason = new Fault('timeout', 'Too late');
    await expect(client.call('work', '', { signal: AbortSignal.abort(reason) })).rejects.toBe(
      reason,
    );
    await settle();
    expect(signals).toEqual([]);
  });

  test('follows from a reader that fails', async () => {
    const { client, signals } = connectWaiting();
    const result = client.call('work', '', { onItem: () => Promise.reject(new Error('Full')) });

    client.receive(['item', 1, 'one']);

    await expect(result).rejects.toThrow('Full');
    await settle();
    expect(signals[0]?.aborted).toBe(true);
  });

  test('follows from a closed session, whose calls all fail', async () => {
    const { client, server, signals } = connectWaiting();
    const result = client.call('work', '');
    await settle();

    server.close();

    await expect(result).rejects.toMatchObject({ code: 'worker_lost' });
    await expect(client.call('ping', null)).rejects.toMatchObject({ code: 'worker_lost' });
    expect(signals[0]?.aborted).toBe(true);
  });
});

describe('when the other side breaks the contract', () => {
  const blamed = { code: 'plugin_error', message: expect.stringContaining('Malformed') };

  test.each([
    ['work', 1],
    ['hint', 'a note'],
    ['constructor', null],
  ])('a call of %s with %o fails, and the session goes on', async (name, params) => {
    const { client } = connect({});
    client.receive(['done', 99, 'never asked for']);
    const loose = client as Session<any, any>;

    await expect(loose.call(name, params)).rejects.toMatchObject(blamed);
    expect(await client.call('work', 'on')).toBe('on');
  });

  test.each<[Frame]>([[['item', 1, 5]], [['done', 1, 5]]])('%j fails its call', async (frame) => {
    const { client } = connect();
    const result = client.call('work', '', { onItem: () => {} });
    client.receive(frame);
    await expect(result).rejects.toMatchObject(blamed);
  });

  test.each<[Frame]>([[['note', 'hint', 5]], [['note', 'work', '']], [['call', 1, 'work', '']]])(
    '%j ends the session, with all its work',
    async (frame) => {
      const { client, server, signals } = connectWaiting();
      const result = client.call('work', '');
      await settle();

      server.receive(frame);

      await expect(result).rejects.toMatchObject({ code: 'worker_lost' });
      expect(await endOf(server)).toMatchObject(blamed);
      expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
    },
  );
});

test('a note whose handler fails later ends the session, not the process', async () => {
  const fault = new Fault('limit_exceeded', 'Too many');
  const { client, server } = connect({ hint: () => Promise.reject(fault) });
  client.note('hint', '');
  expect(await endOf(server)).toBe(fault);
});
