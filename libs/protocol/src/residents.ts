import { z } from 'zod';

import { nothing, type Service } from './contract.ts';
import { apiMethods, hostingMethods } from './workers.ts';

const methods = {
  client: {
    ...hostingMethods,
    /** Which of the plugins in `begin` should be loaded next, by position. Any others are let go. */
    choose: { params: nothing, result: z.int().nullable() },
    load: { params: z.int(), result: nothing },
  },
  server: {
    ...apiMethods,
    /** Has the worker load one plugin that it lacks. False if it lacks none. */
    next: { params: nothing, result: z.boolean() },
  },
};

export type ResidentService = Service<typeof methods.server, typeof methods.client>;

/**
 * From a pool's workers to any API replica, to have their plugins loaded ahead of any call. Each
 * kind of worker has a subject of its own, so that NATS keeps it from the others' valves.
 */
export function residentService(of: Pick<Service, 'name'>): ResidentService {
  return { name: `resident-${of.name}`, ...methods };
}
