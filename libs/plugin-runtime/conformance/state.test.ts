import { HostProcess } from '@penstock/testing/host';
import { describe, expect, test } from 'vitest';

import { LANGUAGES, sourceOf } from './languages.fixture.ts';

const turnOf = (host: HostProcess, user: string) => host.turn({ user, valves: { token: 't' } });
const read = (host: HostProcess, user: string) => turnOf(host, user).toolJson('read');

async function note(host: HostProcess, user: string, text: string) {
  const turn = turnOf(host, user);
  await turn.tool('note', { text });
  turn.session.close();
}

describe.each(LANGUAGES)('%s', async (language) => {
  const source = sourceOf('tools', language);
  const host = await HostProcess.load(source);

  test("each user has their own state, and the module's variables are shared", async () => {
    await note(host, 'ana', 'hers');
    await note(host, 'bo', 'his');

    const everyones = expect.arrayContaining(['hers', 'his']);
    expect(await read(host, 'ana')).toEqual({ last: 'hers', notes: ['hers'], everyones });
    expect(await read(host, 'bo')).toEqual({ last: 'his', notes: ['his'], everyones });
    expect(await read(host, 'cy')).toEqual({ last: null, notes: [], everyones });
  });

  test("one user's overlapping turns do not see each other's assignments", async () => {
    const [first, second] = [turnOf(host, 'di'), turnOf(host, 'di')];
    await first.tool('note', { text: 'first' });

    expect(await second.toolJson('read')).toMatchObject({ last: null });
    await second.tool('note', { text: 'second' });
    expect(await first.toolJson('read')).toMatchObject({ last: 'first' });
  });

  test('the user seen longest ago is forgotten', async () => {
    await note(host, 'oldest', 'lost');
    await note(host, 'recent', 'kept');
    await Promise.all(Array.from({ length: 1023 }, (_, n) => read(host, `user ${n}`)));

    expect(await read(host, 'recent')).toMatchObject({ last: 'kept' });
    expect(await read(host, 'oldest')).toMatchObject({ last: null });
  });

  test('with shared state, everyone has the same', async () => {
    const shared = await HostProcess.load(source, { state: 'shared' });
    await note(shared, 'ana', 'hers');
    expect(await read(shared, 'bo')).toMatchObject({ last: 'hers' });
  });
});
