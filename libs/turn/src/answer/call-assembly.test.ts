import type { ToolCallDelta } from '@penstock/protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { CallAssembly } from './call-assembly.ts';

const NAMES = ['get_weather', 'search', 'now'];

const call = fc.record({
  name: fc.constantFrom(...NAMES),
  text: fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })).map((v) => JSON.stringify(v)),
  cuts: fc.array(fc.nat(60), { maxLength: 5 }),
});
const calls = fc.array(call, { minLength: 1, maxLength: 4 });

function piecesOf({ text, cuts }: { text: string; cuts: number[] }) {
  const starts = [0, ...cuts.toSorted((a, b) => a - b)];
  return starts.map((start, at) => text.slice(start, starts[at + 1]));
}

function assemble(fragments: ToolCallDelta[]) {
  const assembly = new CallAssembly(NAMES);
  for (const fragment of fragments) assembly.add(fragment);
  return assembly.finish();
}

const dialects: Record<string, (call: number, first: boolean) => object> = {
  'an index on all, an id on the first': (n, first) => ({ index: n, id: first ? `c${n}` : null }),
  'no index': (n, first) => (first ? { id: `c${n}` } : {}),
  'no id': (n) => ({ index: n }),
  'neither index nor id': () => ({}),
  'one index for all calls': (n, first) => ({ index: 0, id: first ? `c${n}` : '' }),
  'one id for all calls': (n) => ({ index: n, id: 'call_0' }),
};

test.for(Object.entries(dialects))('calls are joined when fragments have %s', ([, marks]) => {
  const property = fc.property(calls, (made) => {
    const joined = assemble(
      made.flatMap((one, n) =>
        piecesOf(one).map((piece, at) => ({
          ...marks(n, at === 0),
          function: { name: at === 0 ? one.name : undefined, arguments: piece },
        })),
      ),
    );
    expect(joined.map((one) => one.function)).toEqual(
      made.map(({ name, text }) => ({ name, arguments: text })),
    );
    expect(new Set(joined.map(({ id }) => id)).size).toBe(made.length);
  });
  fc.assert(property, { seed: 2 });
});

test('numbered calls may interleave, and their id and name may come at any point', () => {
  const property = fc.property(calls, fc.infiniteStream(fc.nat()), (made, choices) => {
    const queues = made.map((one, index) => {
      const queue: ToolCallDelta[] = piecesOf(one).map((piece) => ({
        index,
        function: { arguments: piece },
      }));
      const header = { index, id: `c${index}`, function: { name: one.name } };
      return queue.toSpliced(choices.next().value % (queue.length + 1), 0, header);
    });
    const fragments = [];
    for (let left; (left = queues.filter((queue) => queue.length > 0)).length > 0;) {
      fragments.push(left[choices.next().value % left.length]!.shift()!);
    }
    expect(assemble(fragments)).toEqual(
      made.map(({ name, text }, n) => ({
        id: `c${n}`,
        type: 'function',
        function: { name, arguments: text },
      })),
    );
  });
  fc.assert(property, { seed: 3 });
});

test.for([
  { case: 'cut in two', names: ['get_', 'weather'], expected: ['get_weather'] },
  { case: 'repeated', names: ['search', 'search'], expected: ['search'] },
  { case: 'followed by another', names: ['now', 'search'], expected: ['now', 'search'] },
])('a name may be $case', ({ names, expected }) => {
  const joined = assemble(names.map((name) => ({ index: 0, function: { name } })));
  expect(joined.map((one) => one.function)).toEqual(
    expected.map((name) => ({ name, arguments: '{}' })),
  );
});

test('arguments given as an object become text, and unknown fields are kept', () => {
  const signature = { extra_content: { google: { thought_signature: 'opaque' } } };
  expect(
    assemble([{ id: 'a', function: { name: 'now', arguments: { zone: 'UTC' } } }, signature]),
  ).toEqual([
    {
      id: 'a',
      type: 'function',
      function: { name: 'now', arguments: '{"zone":"UTC"}' },
      ...signature,
    },
  ]);
});
