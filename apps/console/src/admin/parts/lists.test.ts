import fc from 'fast-check';
import { expect, test } from 'vitest';

import { linesOf, pairsOf } from './lists.ts';

test('pairs survive being shown as lines, also with CRLF and blank lines', () => {
  const value = fc.string().map((text) => text.trim());
  const pairs = fc.dictionary(fc.stringMatching(/^[A-Z][\w-]*$/), value);
  fc.assert(
    fc.property(pairs, (given) => {
      expect(pairsOf(linesOf(given, ': ').replaceAll('\n', '\r\n\r\n'), ':')).toEqual(given);
    }),
    { seed: 1 },
  );
});
