import { type Chunk, unpack } from '@penstock/protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { AnswerReader } from './answer-reader.ts';

function listen() {
  const chunks: Chunk[] = [];
  const reader = new AnswerReader(
    {
      send: (output) => void chunks.push(...('chunks' in output ? output.chunks.map(unpack) : [])),
    },
    { settings: { PENSTOCK_MAX_OUTPUT_MB: 0.01 }, scrub: (text) => text, allowEvents: false },
  );
  return { reader, chunks };
}

test('an event stream gives the same text wherever it is cut, with any line ending', () => {
  const texts = fc.array(fc.string({ unit: 'grapheme' }));
  const ending = fc.constantFrom('\n', '\r\n');
  const property = fc.property(texts, ending, fc.nat(40), (said, eol, cut) => {
    const events = said.map((content) => JSON.stringify({ choices: [{ delta: { content } }] }));
    const stream = [...events, '[DONE]'].map((data) => `: ping${eol}data: ${data}${eol}${eol}`);
    const whole = stream.join('');
    const { reader, chunks } = listen();
    for (let at = 0; at < whole.length; at += cut + 1) reader.sse(whole.slice(at, at + cut + 1));
    expect(reader.complete).toBe(true);
    reader.finish();
    expect(chunks.map(({ choices }) => choices[0]!.delta.content)).toEqual([...said, '']);
    expect(chunks.at(-1)!.choices[0]!.finish_reason).toBe('stop');
  });
  fc.assert(property, { seed: 5 });
});

test('an answer is not complete until each of its choices has finished', () => {
  const { reader } = listen();
  reader.document({ choices: [{ index: 0, finish_reason: 'stop' }, { index: 1 }] });
  expect(reader.complete).toBe(false);
  reader.document({ choices: [{ index: 1, finish_reason: 'length' }] });
  expect(reader.complete).toBe(true);
});

test.for([
  { error: { message: 'No capacity' } },
  { error: { detail: 'No capacity' } },
  { error: 'No capacity' },
  { object: 'error', message: 'No capacity' },
])('%j is an error', (document) => {
  expect(() => listen().reader.document(document)).toThrow(/^No capacity$/);
});

test('an event that never ends is refused at the limit', () => {
  expect(() => listen().reader.sse(`data: ${'x'.repeat(20_000)}`)).toThrow(
    'PENSTOCK_MAX_OUTPUT_MB',
  );
});

test('a chunk that cannot be sent fails its own answer, and nothing follows it', async () => {
  const sent: string[] = [];
  const reader = new AnswerReader(
    { send: (output) => void sent.push(JSON.stringify(output)) },
    { settings: { PENSTOCK_MAX_OUTPUT_MB: 1 }, scrub: (text) => text, allowEvents: false },
  );
  reader.data(`{"choices": [], "deep": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`);
  void reader.flushSoon();
  await new Promise(setImmediate);

  expect(() => reader.flushSoon()).toThrow("not in its provider's format");
  expect(() => reader.finish()).toThrow("not in its provider's format");
  expect(sent).toEqual([]);
});
