import fc from 'fast-check';
import { expect, test } from 'vitest';

import { chunk, textChunk } from './chat.ts';
import { envelopeOf, pack, unpack } from './packed-chunk.ts';

const extra = fc.option(fc.jsonValue({ maxDepth: 1 }), { nil: undefined, freq: 2 });
const rarely = fc.oneof({ weight: 5, arbitrary: fc.constant(undefined) }, extra);
const choice = fc.record({
  index: fc.constantFrom(0, 0, 0, 1),
  delta: fc.record({ content: fc.option(fc.string()), reasoning_content: rarely }),
  finish_reason: fc.constantFrom(null, null, null, 'stop'),
  logprobs: rarely,
});
const anyChunk = fc.record({ choices: fc.array(choice, { maxLength: 2 }), service_tier: rarely });

test('a chunk loses nothing but its envelope by being packed', () => {
  const property = fc.property(anyChunk, (given) => {
    const enclosed = chunk.parse({ ...given, ...envelopeOf('turn', 'model') });
    expect(unpack(pack(enclosed))).toEqual(given);
  });
  fc.assert(property, { seed: 3, numRuns: 1000 });
});

test('a chunk of text alone travels as its text', () => {
  expect(pack({ ...textChunk('word'), ...envelopeOf('turn', 'model') })).toBe('word');
});
