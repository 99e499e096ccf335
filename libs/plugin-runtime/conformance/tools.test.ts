import { CONVERSATION, failure, HostProcess, METADATA } from '@penstock/testing/host';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { LANGUAGES, lineOf, sourceOf } from './languages.fixture.ts';

const IMAGE = 'data:image/png;base64,AA';
const FILES = { type: 'files', data: { files: [{ type: 'image', url: IMAGE }] } };
const STATUS = { type: 'status', data: { done: true } };

describe.each(LANGUAGES)('%s', async (language) => {
  const source = sourceOf('tools', language);
  const host = await HostProcess.load(source);
  const begin: HostProcess['turn'] = (options) => host.turn({ valves: { token: 't' }, ...options });

  describe('a tool', () => {
    test('has a spec for the model', () => {
      expect(host.description.tools.find(({ name }) => name === 'search')).toEqual({
        name: 'search',
        description: 'Finds things.',
        parameters: {
          type: 'object',
          required: ['query'],
          properties: {
            query: { type: 'string', description: 'What to look for' },
            limit: { type: 'integer', default: 10 },
            order: { type: 'string', enum: ['new', 'old'], default: 'new' },
          },
        },
      });
    });

    test('gets its arguments coerced, with defaults, and without what it did not declare', async () => {
      const result = await begin().toolJson('search', { query: 7, limit: '3', other: 1 });
      expect(result).toEqual({ query: '7', limit: 3, order: 'new' });
      expect(await begin().tool('echo', '')).toBe('');
    });

    test.each([
      ['search', '{}', 'query:'],
      ['search', '{"query": "q", "order": "best"}', 'order:'],
      ['search', '{"query": "q", "limit": "many"}', 'limit:'],
      ['search', '{"query": ', 'not JSON'],
      ['search', '[]', 'JSON object'],
      ['constructor', '{}', 'no tool named'],
    ])('%s refuses %j', async (name, given, cause) => {
      expect(await failure(begin().tool(name, given))).toEqual({
        code: 'invalid_arguments',
        message: expect.stringContaining(cause),
      });
    });

    test('carries any text there and back', async () => {
      const turn = begin();
      const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constant('\ud800 \u2028'));
      const survives = fc.asyncProperty(text, async (sent) => {
        expect(await turn.tool('echo', { text: sent })).toBe(sent);
      });
      await fc.assert(survives, { seed: 1 });
      const large = 'é'.repeat(1_000_000);
      expect((await turn.tool('echo', { text: large })) === large).toBe(true);
    });

    test.each([
      [{ é: 1 }, '{\n  "é": 1\n}', []],
      [[1, IMAGE], '{\n  "results": [\n    1\n  ]\n}', [FILES]],
      [IMAGE, expect.stringContaining('returned an image'), [FILES]],
      [null, expect.stringContaining('returned nothing'), []],
      [1.5, '1.5', []],
    ])('may return %j', async (value, text, events) => {
      const turn = begin();
      expect(await turn.tool('give', { value })).toEqual(text);
      expect(turn.events).toEqual(events);
    });

    test("fails at the author's line, with a long message cut between words", async () => {
      const fault = await failure(begin().tool('fail', { text: 'a-whole-secret '.repeat(9999) }));
      expect(fault).toMatchObject({ code: 'plugin_error', line: lineOf(source, 'fails here') });
      expect(new Set(fault.message.split(' '))).toEqual(new Set(['a-whole-secret', '[...]']));
    });
  });

  describe('the context', () => {
    test('tells of the plugin, the user and the turn', async () => {
      expect(await begin().toolJson('context')).toEqual({
        id: 'subject',
        user: 'ana',
        model: { id: 'm' },
        metadata: METADATA,
        body: CONVERSATION,
      });
    });

    test("sends edits of the metadata as a patch, and takes others' without echoing them", async () => {
      const turn = begin();
      await turn.tool('edit');
      turn.session.note('metadata', { set: { theirs: 1 }, unset: ['chat_id', 'local'] });

      const { metadata } = (await turn.toolJson('context')) as { metadata: object };
      expect(Object.keys(metadata)).toEqual(['message_id', 'session_id', 'files', 'theirs']);
      expect(turn.patches).toEqual([
        { set: { files: [...METADATA.files, 'added'] }, unset: ['features'] },
      ]);
    });

    test('sends an event before the result, and fails at the line of a malformed one', async () => {
      const turn = begin();
      await turn.tool('emit', { event: STATUS });
      expect(turn.events).toEqual([STATUS]);
      expect(await failure(turn.tool('emit', { event: 'done' }))).toMatchObject({
        message: expect.stringContaining('An event must be'),
        line: lineOf(source, 'emits here'),
      });
    });

    test('gives the answer to a question', async () => {
      expect(await begin({ ask: (question) => ({ to: question }) }).toolJson('ask')).toEqual({
        answer: { to: { type: 'input', data: { title: 'Name?' } } },
      });
    });
  });

  describe('valves', () => {
    const check = (values: Record<string, unknown>) =>
      host.turn().session.call('checkValves', { scope: 'valves', values });

    test('may be required and unset, which only a call complains of', async () => {
      expect(host.description).toMatchObject({
        valves: { required: ['token'], properties: { token: { format: 'password' } } },
        userValves: { properties: { units: { default: 'metric' } } },
      });
      expect(await failure(host.turn().tool('settings'))).toEqual({
        code: 'invalid_valves',
        message: expect.stringContaining('token: '),
      });
    });

    test('are those that a turn began with, in a copy of its own', async () => {
      const valves = { token: 'one', url: 'http://set', tags: ['stored'] };
      const earlier = begin({ valves, userValves: { units: 'imperial' } });
      const later = begin({ valves: { token: 'two' } });
      const tags = ['stored', 'read'];

      expect(await later.toolJson('settings')).toMatchObject({ token: 'two', units: 'metric' });
      const read = await earlier.toolJson('settings');
      expect(read).toEqual({ ...valves, retries: 1, tags, units: 'imperial' });
      expect(await begin({ valves }).toolJson('settings')).toMatchObject({ tags });
      expect(await begin().toolJson('settings')).toMatchObject({ tags: ['read'] });
    });

    test('come back from a check as they were supplied', async () => {
      const values = { token: 'secret', retries: '2', tags: null, unknown: 1 };
      expect(await check(values)).toEqual({ token: 'secret', retries: 2 });
    });

    test('are named by a failed check, and their values never are', async () => {
      const fault = await failure(check({ token: 't', url: 'ftp://u:hunter2@x', retries: 'many' }));
      expect(fault.code).toBe('invalid_valves');
      expect(fault.message).toMatch(/url: .*is not HTTP.*retries: /);
      expect(JSON.stringify(fault)).not.toMatch(/hunter2|many/);
    });
  });

  describe('cancellation', () => {
    const cleanedUp = () => begin().tool('cleaned');

    test('is answered once the call has stopped', async () => {
      const [turn, stop] = [begin(), new AbortController()];
      const call = failure(turn.tool('sleep', { key: 'stopped' }, stop.signal));
      await expect.poll(() => turn.events).toHaveLength(1);
      stop.abort();

      expect(await call).toMatchObject({ code: 'cancelled' });
      expect(await cleanedUp()).toContain('stopped');
    });

    test('is answered if it comes before the call starts', async () => {
      const stop = new AbortController();
      host.socket.cork();
      const call = failure(begin().tool('sleep', { key: 'early' }, stop.signal));
      stop.abort();
      host.socket.uncork();
      expect(await call).toMatchObject({ code: 'cancelled' });
    });

    test('follows from closing the turn', async () => {
      const turn = begin();
      const call = failure(turn.tool('sleep', { key: 'closed' }));
      await expect.poll(() => turn.events).toHaveLength(1);
      turn.session.close();
      await call;
      await expect.poll(cleanedUp).toContain('closed');
    });
  });
});
