import { z } from 'zod';

/** Work that outlasts a request. A job can run more than once, so its handler must allow that. */
export interface Job {
  payload: z.ZodType;
  /** How often it is tried before it is dropped. The pause between tries doubles from a second. */
  attempts: number;
  /** How many may run at once in one process. */
  concurrency: number;
  /** Makes it repeat by itself, with a null payload, once across all replicas. */
  everySeconds?: number;
}

export type Jobs = Record<string, Job>;

/** apps/jobs has a handler for each of these, or it does not start. */
export const jobs = {
  /** It only waits for a worker, which has a limit of its own. Whoever saved decides on a retry. */
  'build-requirements': { payload: z.object({ build: z.string() }), attempts: 1, concurrency: 100 },
  /** Works through the files that are pending. It repeats for those whose attempt failed or died. */
  'ingest-knowledge': { payload: z.null(), attempts: 1, concurrency: 2, everySeconds: 15 },
  'refresh-tool-servers': { payload: z.null(), attempts: 1, concurrency: 1, everySeconds: 30 },
  'audit-heartbeat': { payload: z.null(), attempts: 1, concurrency: 1, everySeconds: 60 },
  'audit-retention': { payload: z.null(), attempts: 1, concurrency: 1, everySeconds: 60 },
  /** Looks whether one is due, so that the period survives a Redis that loses its data. */
  'inventory-review': { payload: z.null(), attempts: 1, concurrency: 1, everySeconds: 3600 },
} satisfies Jobs;
