import type { Bus } from '@penstock/bus';
import type { Database } from '@penstock/db';
import type { JobQueue } from '@penstock/job-queue';

import { buildRequirements } from './build-requirements.ts';

export interface JobsParts {
  database: Database;
  bus: Bus;
  queue: JobQueue;
}

/** One handler for each of the protocol's `jobs`. None may run a plugin's code: workers do that. */
export function startJobs(parts: JobsParts): Promise<{ close(): Promise<void> }> {
  return parts.queue.work({
    'build-requirements': ({ build }, stopping) => buildRequirements(parts, build, stopping),
  });
}
