import { afterAll, beforeAll, beforeEach, inject } from 'vitest';

import type { DeploymentOptions, Topology } from './deployment.ts';
import { Penstock } from './penstock.ts';

declare module 'vitest' {
  interface ProvidedContext {
    topology: Topology;
    build: Pick<DeploymentOptions, 'entry' | 'template'>;
  }
}

const LOG_LINES_ON_FAILURE = 40;

/** Starts a Penstock before the file's tests, and puts it back in order after each. */
export function usePenstock(
  options: Pick<DeploymentOptions, 'replicas' | 'extraWorkers' | 'monitored' | 'settings'> = {},
): Penstock {
  const penstock = new Penstock({ topology: inject('topology'), ...inject('build'), ...options });
  beforeAll(() => penstock.open());
  afterAll(() => penstock.close());
  beforeEach(({ onTestFailed }) => {
    const { output } = penstock.deployment;
    const first = output.length;
    onTestFailed(() => console.error(output.slice(first).slice(-LOG_LINES_ON_FAILURE).join('\n')));
    return penstock.beginScope();
  });
  return penstock;
}
