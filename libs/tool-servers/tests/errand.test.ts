import { once } from 'node:events';

import type { ServerBinding } from '@penstock/protocol';
import { expect, onTestFinished, test, vi } from 'vitest';

import { Errand } from '../src/errand.ts';

test('waiting for a person does not count towards the deadline', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const server = { secrets: [], policy: { timeout_seconds: 10 } } as unknown as ServerBinding;
  const caller = { signal: new AbortController().signal, report: () => {}, ask: async () => false };
  const errand = new Errand(server, caller, 'a turn');
  void errand.run(() => once(errand.signal, 'abort'));

  await vi.advanceTimersByTimeAsync(6000);
  errand.pauseUntil(new Promise((resolve) => setTimeout(resolve, 60_000)));
  await vi.advanceTimersByTimeAsync(63_000);
  expect(errand.signal.aborted).toBe(false);
  await vi.advanceTimersByTimeAsync(2000);
  expect(errand.signal.reason).toMatchObject({ code: 'timeout' });
});
