import fc from 'fast-check';
import { expect, test } from 'vitest';

import { PASSAGE_LENGTH, passagesOf } from './passages.ts';
import { ranked } from './ranking.ts';
import { keywordsOf, wordsOf } from './words.ts';

const pieces = fc.constantFrom(
  'word',
  ' ',
  '. ',
  '\n\n',
  '\r\n',
  '报销',
  '。',
  '😀',
  'x'.repeat(400),
);
const document = fc.array(pieces, { maxLength: 300, size: 'max' }).map((all) => all.join(''));

test('passages are short, whole in every character, and leave nothing out', () => {
  fc.assert(
    fc.property(document, (whole) => {
      let covered = 0;
      for (const { start, text } of passagesOf(whole)) {
        expect(whole.slice(start, start + text.length)).toBe(text);
        expect(text.length).toBeLessThanOrEqual(PASSAGE_LENGTH);
        expect(text).not.toMatch(/\p{Surrogate}/u);
        expect(whole.slice(covered, start).trim()).toBe('');
        covered = Math.max(covered, start + text.length);
      }
      expect(whole.slice(covered).trim()).toBe('');
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a passage ends with its paragraph', () => {
  const [first, second] = ['One. '.repeat(140).trim(), 'Two. '.repeat(140).trim()];
  expect([...passagesOf(`${first}\n\n${second}`)][0]!.text).toBe(first);
});

test('any text, as a query, asks only for words that it is indexed by', () => {
  const text = fc.array(
    fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('如何报销', 'ＡＢ', '的')),
  );
  fc.assert(
    fc.property(text, (parts) => {
      const query = parts.join('');
      const asked = keywordsOf(query).map((word) => word.toLowerCase());
      expect(wordsOf(query)).toEqual(expect.arrayContaining(asked));
      expect(asked.length).toBeLessThanOrEqual(32);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a small collection is ranked by its rarest words, in any case and accent', () => {
  const items = [
    'Gosta de café',
    'Gosta de chá',
    'Tirou FÉRIAS em maio',
    '喜欢喝绿茶',
    'Works on C++',
  ];
  const found = (query: string) => ranked(items, query, String).map(({ item }) => item);

  expect(found('gosta de cafe?')).toEqual(['Gosta de café', 'Gosta de chá']);
  expect(found('feriado ferias')).toEqual(['Tirou FÉRIAS em maio']);
  expect(found('他喜欢什么茶')).toEqual(['喜欢喝绿茶']);
  expect(found('working (c++')).toEqual(['Works on C++']);
  expect(found('')).toEqual([]);
});
