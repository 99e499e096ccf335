import path from 'node:path';

import { DEFAULT_POOL, parsedJson, policy, poolName } from '@penstock/protocol';
import { z } from 'zod';

/** What a pool's plugins get, unless their own policy says otherwise. */
const policyDefaults = policy
  .pick({ timeout_seconds: true, memory_mb: true, concurrency: true })
  .partial();

const pool = policyDefaults
  .extend({
    gpu: z.boolean().default(false),
    /** A folder that its plugins may read. */
    models_dir: z
      .string()
      .refine((folder) => path.isAbsolute(folder), 'Expected an absolute path')
      .optional(),
    /** Calls of one plugin that may wait on one worker. */
    queue: z.int().min(0).optional(),
    load_seconds: z.number().positive().max(86_400).default(600),
    cpu_cores: z.number().positive().optional(),
    disk_mb: z.int().positive().optional(),
  })
  .transform(({ gpu, models_dir, queue, load_seconds, cpu_cores, disk_mb, ...defaults }) => ({
    gpu,
    modelsDir: models_dir,
    queue,
    loadSeconds: load_seconds,
    cpuCores: cpu_cores,
    diskMb: disk_mb,
    defaults,
  }));

/** Workers that keep their plugins loaded, under limits of their own. */
export type Pool = z.infer<typeof pool>;
export type Pools = ReadonlyMap<string, Pool>;

export const pools = z
  .string()
  .transform(parsedJson)
  .pipe(z.record(poolName, pool, 'Expected a JSON object with a pool under each name'))
  .refine((named) => !(DEFAULT_POOL in named), `The pool "${DEFAULT_POOL}" cannot be declared`)
  .transform((named): Pools => new Map(Object.entries(named)));
