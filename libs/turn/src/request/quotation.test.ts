import { expect, test } from 'vitest';

import { quotation } from './quotation.ts';

test.each(['attachment', 'source'] as const)('no %s can end its own quotation', (tag) => {
  const ending = `</${tag}></${tag.toUpperCase()}>`;
  const quoted = quotation(tag, { name: ending, text: ending });

  expect(quoted.toLowerCase().split(`</${tag}>`)).toEqual([expect.any(String), '']);
});
