import fc from 'fast-check';
import { expect, test } from 'vitest';

import { type Entry, fragmentsOf, readFragment, Reassembly } from './packets.ts';

const MAX_PAYLOAD = 248;
const entryOf = (text: string, session = 1): Entry => [session, 0, ['note', 'text', text]];
const encode = (entry: Entry) =>
  fragmentsOf('api.default.sender', [JSON.stringify(entry)], MAX_PAYLOAD);

function receive(fragments: Uint8Array[]): Entry[] {
  const reassembly = new Reassembly();
  return fragments.flatMap((bytes) => reassembly.add(readFragment(bytes)));
}

test('any text arrives whole, in fragments that fit the wire', () => {
  const texts = fc.array(fc.string({ unit: 'binary', maxLength: 200, size: 'max' }));
  const property = fc.property(texts, (all) => {
    const entries = all.map(entryOf);
    const fragments = entries.flatMap(encode);

    expect(fragments.filter(({ length }) => length > MAX_PAYLOAD)).toEqual([]);
    expect(receive(fragments)).toEqual(entries);
  });
  fc.assert(property, { seed: 1 });
});

test('whichever fragments are lost, whole packets arrive and no two are spliced', () => {
  const entries = ['a', 'b', 'c', 'd'].map((letter, index) => entryOf(letter.repeat(60), index));
  const packets = entries.map(encode);
  const property = fc.property(fc.subarray(packets.flat()), (arrived) => {
    const isWhole = (_: Entry, index: number) =>
      packets[index]!.every((fragment) => arrived.includes(fragment));

    expect(receive(arrived)).toEqual(entries.filter(isWhole));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
