import { failure, HostProcess } from '@penstock/testing/host';
import { describe, expect, test } from 'vitest';

import { LANGUAGES, lineOf, sourceOf } from './languages.fixture.ts';

const FRAME = 'data: {}\n\n';
const respond = (type: string, value: string[], status = 200) => ({
  do: 'respond',
  type,
  value,
  status,
});
const request = (what: string) => ({ body: { do: what }, task: null, tools: {} });

describe.each(LANGUAGES)('a pipe in %s', async (language) => {
  const source = sourceOf('pipe', language);
  const host = await HostProcess.load(source);

  test.each([
    [{ value: 'data: still text' }, [{ text: 'data: still text' }]],
    [{}, []],
    [{ value: { choices: [] } }, [{ json: { choices: [] } }]],
    [
      { do: 'yield', value: ['a', { b: 1 }, null, 2] },
      [{ line: 'a' }, { json: { b: 1 } }, { line: '2' }],
    ],
    [respond('text/event-stream', ['da', 'ta']), [{ sse: 'da' }, { sse: 'ta' }]],
    [respond('text/plain', [FRAME]), [{ sse: FRAME }]],
    [respond('text/plain', ['a', 'b']), [{ text: 'a' }, { text: 'b' }]],
    [respond('application/json', ['{"a"', ': 1}']), [{ json: { a: 1 } }]],
  ])('answers %j', async (body, items) => {
    expect(await host.turn().pipe(body)).toEqual(items);
  });

  test.each([
    [respond('text/plain', ['Busy'], 503), { message: 'Busy', status: 503 }],
    [{ value: 42 }, { message: expect.stringMatching(/^`pipe` gave (int|number)/) }],
  ])('fails on %j', async (body, fault) => {
    expect(await failure(host.turn().pipe(body))).toMatchObject(fault);
  });

  test('keeps text and events in order, up to a failure', async () => {
    const items: unknown[] = [];
    const onItem = (item: unknown) => void items.push(item);
    const fault = await failure(host.turn().session.call('pipe', request('report'), { onItem }));

    expect(items).toEqual([{ line: 'a' }, { event: { type: 'status' } }, { line: 'b' }]);
    expect(fault).toMatchObject({ message: 'cut short', line: lineOf(source, 'fails here') });
  });

  test('can call its tools, and knows its task', async () => {
    const spec = { name: 'add', description: '', parameters: {} };
    const rest = { task: 'title', tools: { add: { tool_id: 'maths', spec } } };
    const items = await host.turn().pipe({ do: 'use tool' }, rest);
    expect(items).toEqual([{ text: 'title: add({"n":1})' }]);
  });

  test('is held back while its reader is behind', async () => {
    const { session } = host.turn();
    const onItem = () => new Promise<void>(() => {});
    const call = failure(session.call('pipe', request('go on'), { onItem }));

    const made = () => host.turn().pipe({ do: 'count' });
    await expect.poll(made).toEqual([{ text: '3' }]);
    expect(await made()).toEqual([{ text: '3' }]);
    session.close();
    await call;
  });

  test('has its generator closed when it is cancelled', async () => {
    const [turn, stop] = [host.turn(), new AbortController()];
    const options = { signal: stop.signal, onItem: () => stop.abort() };
    const call = turn.session.call('pipe', request('go on'), options);

    expect(await failure(call)).toMatchObject({ code: 'cancelled' });
    expect(turn.patches).toEqual([{ set: { closed: true }, unset: [] }]);
  });

  test('lists its models', async () => {
    expect(host.description).toMatchObject({ type: 'pipe', manifold: true });
    expect(await host.turn().session.call('models', null)).toEqual([
      { id: 'v1.5', name: 'Big' },
      { id: 'small', name: 'small' },
    ]);
  });
});
