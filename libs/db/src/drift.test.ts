import { shippedPath } from '@penstock/settings';
import { execaNode } from 'execa';
import { expect, test } from 'vitest';

test('the migrations lead to exactly the schema', { timeout: 120_000 }, async () => {
  const script = shippedPath('libs', 'db', 'next-migration.mjs');
  const { stdout, exitCode } = await execaNode(script, { reject: false });

  expect(stdout.trim()).toBe('-- This is an empty migration.');
  expect(exitCode).toBe(0);
});
