import { HostProcess, python } from '@penstock/testing/host';
import { expect, test } from 'vitest';

test('containers on the class or within others are per user, and other objects are shared', async () => {
  const host = await HostProcess.load(python`
    import types

    class Tools:
        on_class = []

        def __init__(self):
            self.nested = {"notes": []}
            self.client = types.SimpleNamespace(notes=[])
            self.handlers = {"note": self._note}

        def _note(self, text):
            for notes in (self.on_class, self.nested["notes"], self.client.notes):
                notes.append(text)

        def note(self, text: str):
            self.handlers["note"](text)
            return dict(on_class=self.on_class, nested=self.nested["notes"], client=self.client.notes)
  `);
  await host.turn({ user: 'ana' }).tool('note', { text: 'hers' });

  expect(await host.turn({ user: 'bo' }).toolJson('note', { text: 'his' })).toEqual({
    on_class: ['his'],
    nested: ['his'],
    client: ['hers', 'his'],
  });
});
