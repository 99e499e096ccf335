import { expect, test } from 'vitest';

import { excerptOf, matchesIn, patternOf } from './knowledge/lines.ts';
import { edited } from './note-edits.ts';

test('edits of a note all refer to its text as it was', () => {
  const edit = (...edits: object[]) =>
    edited(
      '😀 tea, tea',
      edits.map((one) => ({ action: 'replace_text', content: '$&!', ...one })),
    );

  expect(edit({ find: 'tea', replace_all: true })).toBe('😀 $&!, $&!');
  expect(edit({ find: 'tea', occurrence: 1 }, { start: 0, end: 1 })).toBe('$&! tea, $&!');
  expect(edit({ action: 'replace' })).toBe('$&!');
  expect(() => edit({ find: 'tea' })).toThrow('2 times');
  expect(() => edit({ find: 'coffee' })).toThrow('0 times');
  expect(() => edit({ start: 0, end: 99 })).toThrow('from 0 to 10');
  expect(() => edit({ start: 0, end: 4 }, { find: 'tea,' })).toThrow('overlap');
});

test('a file is read by characters or by lines', () => {
  const read = (part: object) =>
    excerptOf('one\ntwo\nthree', { offset: 0, max_chars: 100, line_numbers: false, ...part });

  expect(read({ offset: 2, max_chars: 3 })).toEqual({
    content: 'e\nt',
    total_chars: 13,
    next_offset: 5,
  });
  expect(read({ start_line: 2, end_line: 2, line_numbers: true }).content).toBe('2: two');
  expect(read({ start_line: 9 }).content).toBe('');
});

test('a pattern is exact text or a regular expression, and none can run away', async () => {
  const text = `E-42 (fatal\nprice: $5.00\n${'a'.repeat(50_000)}!`;
  const lines = async (source: string, signal = new AbortController().signal) =>
    (await matchesIn(text, await patternOf(source, true), 10, signal)).lines.map(
      ({ line }) => line,
    );

  expect(await lines('e-\\d+|price')).toEqual([1, 2]);
  expect(await lines('(FATAL')).toEqual([1]);
  expect(await lines('$5.00')).toEqual([2]);
  expect(await lines('(a+)+b')).toEqual([]);
  expect(await lines('a!')).toEqual([3]);
  await expect(lines('a', AbortSignal.abort(new Error('Stopped')))).rejects.toThrow('Stopped');
});
