import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

import { expect, test } from 'vitest';

import { withTimeout } from './timeout.ts';

test('a time-out outlives a garbage collection', async () => {
  const signal = withTimeout(100, new AbortController().signal);
  await setImmediate();
  setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
  await expect.poll(() => signal.reason).toMatchObject({ name: 'TimeoutError' });
});

test('the signal that it was given still counts', () => {
  expect(withTimeout(60_000, AbortSignal.abort('stopped')).reason).toBe('stopped');
});
