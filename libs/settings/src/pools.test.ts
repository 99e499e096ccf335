import { expect, test } from 'vitest';

import { readSettings } from './settings.ts';

test.each([
  ['gpu', /JSON object/],
  ['{"gpu": {"memory": 8192}}', /memory/],
  ['{"gpu": {"models_dir": "models"}}', /absolute path/],
  ['{"default": {"gpu": true}}', /cannot be declared/],
])('PENSTOCK_POOLS=%s is refused with its cause', (PENSTOCK_POOLS, cause) => {
  expect(() => readSettings({ PENSTOCK_POOLS })).toThrow(cause);
});
