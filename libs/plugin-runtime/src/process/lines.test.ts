import { once } from 'node:events';
import { Readable } from 'node:stream';

import fc from 'fast-check';
import { expect, test } from 'vitest';

import { readLines } from './lines.ts';

test('lines come out whole, and long ones as overflows, wherever the bytes are cut', async () => {
  const line = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 12 });
  const property = fc.asyncProperty(fc.array(line), fc.nat(9), async (lines, cut) => {
    const bytes = Buffer.from(lines.join('\n'));
    const pieces = [];
    for (let at = 0; at < bytes.length; at += cut + 1)
      pieces.push(bytes.subarray(at, at + cut + 1));
    const stream = Readable.from(pieces);
    const seen: (string | null)[] = [];
    readLines(stream, {
      maxBytes: 20,
      onLine: (text) => seen.push(text),
      onOverflow: () => seen.push(null),
    });
    await once(stream, 'end');
    expect(seen).toEqual(lines.map((text) => (Buffer.byteLength(text) > 20 ? null : text)));
  });
  await fc.assert(property, { seed: 1 });
});
