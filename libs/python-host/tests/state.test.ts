import { expect, test } from 'vitest';

import { HostProcess, python } from './host-process.fixture.ts';

const SOURCE = python`
  import types

  class Tools:
      on_class = []

      def __init__(self):
          self.nested = {"notes": []}
          self.client = types.SimpleNamespace(notes=[])
          self.last = None
          self.handlers = {"note": self._note}

      def _note(self, text):
          self.last = text
          for notes in (self.on_class, self.nested["notes"], self.client.notes):
              notes.append(text)

      def note(self, text: str):
          self.handlers["note"](text)

      def read(self):
          return dict(last=self.last, on_class=self.on_class, nested=self.nested["notes"],
                      client=self.client.notes)
`;

async function note(host: HostProcess, user: string, text: string) {
  const turn = host.turn({ user });
  await turn.tool('note', { text });
  turn.session.close();
}

test('each user keeps their own attributes and containers, and shares other objects', async () => {
  const host = await HostProcess.load(SOURCE);
  await note(host, 'ana', 'hers');
  await note(host, 'bo', 'his');

  const client = ['hers', 'his'];
  const read = (user: string) => host.turn({ user }).toolJson('read');
  expect(await read('ana')).toEqual({ last: 'hers', on_class: ['hers'], nested: ['hers'], client });
  expect(await read('bo')).toEqual({ last: 'his', on_class: ['his'], nested: ['his'], client });
  expect(await read('cy')).toEqual({ last: null, on_class: [], nested: [], client });
});

test("one user's overlapping turns do not see each other's assignments", async () => {
  const host = await HostProcess.load(SOURCE);
  const [first, second] = [host.turn(), host.turn()];
  await first.tool('note', { text: 'first' });

  expect(await second.toolJson('read')).toMatchObject({ last: null });
  await second.tool('note', { text: 'second' });
  expect(await first.toolJson('read')).toMatchObject({ last: 'first' });
});

test('the user seen longest ago is forgotten', async () => {
  const host = await HostProcess.load(SOURCE);
  await note(host, 'oldest', 'lost');
  await note(host, 'recent', 'kept');
  const others = Array.from({ length: 1023 }, (_, n) => host.turn({ user: `user ${n}` }));
  await Promise.all(others.map((turn) => turn.tool('read')));

  expect(await host.turn({ user: 'recent' }).toolJson('read')).toMatchObject({ last: 'kept' });
  expect(await host.turn({ user: 'oldest' }).toolJson('read')).toMatchObject({ last: null });
});

test('with shared state, everyone has the one instance', async () => {
  const host = await HostProcess.load(SOURCE, { state: 'shared' });
  await note(host, 'ana', 'hers');
  expect(await host.turn({ user: 'bo' }).toolJson('read')).toMatchObject({ last: 'hers' });
});
