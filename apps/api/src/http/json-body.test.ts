import fc from 'fast-check';
import { expect, test } from 'vitest';

import { parseJsonBody } from './json-body.ts';

const awkward = fc.string({ unit: fc.constantFrom('"', '\\', '[', ']', '{', '}', 'é') });

test('counts depth exactly, whatever the strings hold', () => {
  fc.assert(
    fc.property(fc.array(awkward, { minLength: 1 }), (texts) => {
      const nested = texts.reduce((inner, text) => [text, inner], null);
      const bytes = Buffer.from(JSON.stringify(nested));

      expect(parseJsonBody(bytes, texts.length)).toEqual(nested);
      expect(() => parseJsonBody(bytes, texts.length - 1)).toThrow('PENSTOCK_MAX_JSON_DEPTH');
    }),
    { seed: 1 },
  );
});

test('refuses a string that never ends', () => {
  expect(() => parseJsonBody(Buffer.from('["\\"[[['), 1)).toThrow('not valid JSON');
});
