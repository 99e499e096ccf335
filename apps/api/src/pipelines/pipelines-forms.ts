import { pipelinePolicy } from '@penstock/protocol';
import { z } from 'zod';

/** A connection's position in `OPENAI_API_BASE_URLS`. */
const urlIdx = z.union([z.int(), z.string().regex(/^\d+$/).transform(Number)]).pipe(z.int().min(0));

export const pipelineId = z.string().max(512).regex(/[^.]/, 'Expected an id');

export const serverQuery = z.object({ urlIdx });
export type ServerQuery = z.infer<typeof serverQuery>;

export const addForm = z.object({ urlIdx, url: z.url({ protocol: /^https?$/ }).max(2048) });
export const deleteForm = z.object({ urlIdx, id: pipelineId });

/** The server makes a path of the name as it is. */
export const uploadForm = z.object({
  urlIdx,
  name: z.string().regex(/^\w[\w. -]{0,200}\.py$/, 'Expected a plain file name that ends in .py'),
});

const { timeout_seconds, concurrency, outlet, on_error } = pipelinePolicy.shape;

export const serversView = z.object({ data: z.array(z.object({ url: z.string(), idx: z.int() })) });

/** A server's own list. Whatever else it says is passed on. */
export const pipelinesView = z.looseObject({
  data: z
    .array(
      z.looseObject({
        id: z.string(),
        name: z.string().optional(),
        type: z.string().optional(),
        valves: z.boolean().optional(),
      }),
    )
    .optional(),
});

/** Null returns a field to its default. */
export const policyForm = z.strictObject({
  timeout_seconds: timeout_seconds.nullish(),
  concurrency: concurrency.nullish(),
  outlet: outlet.nullish(),
  on_error: on_error.nullish(),
});
export type PolicyForm = z.infer<typeof policyForm>;
