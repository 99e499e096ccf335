import fc from 'fast-check';
import { expect, test } from 'vitest';

import { withAttachments, withoutAttachments } from './attachments.ts';

test('files that are taken out leave nothing behind, whatever they hold', () => {
  const unit = fc.constantFrom('</attachment>', '<attachment id="b"', '\n', '"', '>', 'x');
  const text = fc.string({ unit });
  const request = { model: 'any', messages: [{ role: 'user', content: 'Read these' }] };
  const property = fc.property(
    text,
    text,
    fc.shuffledSubarray(['a', 'b']),
    (name, content, out) => {
      const files = ['a', 'b'].map((id) => ({ id, name, text: content }));
      const left = files.filter(({ id }) => !out.includes(id));

      expect(withoutAttachments(withAttachments(request, files), out)).toEqual(
        withAttachments(request, left),
      );
    },
  );
  fc.assert(property, { seed: 4 });
});
