import { z } from 'zod';

import { jsonObject } from './chat.ts';
import { nothing, type Service } from './contract.ts';
import { modelList } from './host.ts';
import { policy } from './plugin.ts';
import { packedOutput } from './workers.ts';

// Between the API and the workers that call model providers and Pipelines servers.

export const connection = z.object({
  url: z.string(),
  key: z.string(),
  /** OpenAI's, unless it is named. */
  api: z.enum(['azure', 'anthropic', 'ollama']).optional(),
  /** Azure's `api-version`, or Anthropic's `anthropic-version`. */
  apiVersion: z.string().optional(),
  /** The worker signs in with its own Microsoft Entra identity, in place of a key. */
  entra: z.boolean().optional(),
});
export type Connection = z.infer<typeof connection>;

/** The part of a plugin's policy that can bind code on another server. */
export const pipelinePolicy = policy.pick({
  timeout_seconds: true,
  concurrency: true,
  outlet: true,
  on_error: true,
});
export type PipelinePolicy = z.infer<typeof pipelinePolicy>;

/** A filter or a model, by the id that its server knows. */
const pipelineCall = z.object({
  connection,
  id: z.string(),
  policy: pipelinePolicy,
  body: jsonObject,
  user: jsonObject,
});
export type PipelineCall = z.infer<typeof pipelineCall>;

const pipelinesRequest = z.object({
  method: z.enum(['GET', 'POST', 'DELETE']),
  path: z.array(z.string()),
  json: jsonObject.optional(),
  file: z.object({ name: z.string(), base64: z.string() }).optional(),
  /** Values to scrub from an error. */
  secrets: z.array(z.string()).optional(),
});
export type PipelinesRequest = z.infer<typeof pipelinesRequest>;

/** `pipelines` is whether the server says that it is a Pipelines server. */
const offering = z.object({ models: modelList, pipelines: z.boolean() });
export type Offering = z.infer<typeof offering>;

export const providerService = {
  name: 'providers',
  client: {},
  server: {
    models: { params: connection, result: offering },
    /** Ends without a fault only if the provider finished its answer. */
    complete: {
      params: z.object({ connection, body: jsonObject }),
      item: packedOutput,
      result: nothing,
    },
    /** One vector for each text, in order. */
    embed: {
      params: z.object({ connection, model: z.string(), input: z.array(z.string()) }),
      result: z.array(z.array(z.number())),
    },
    pipe: { params: pipelineCall, item: packedOutput, result: nothing },
    filter: {
      params: pipelineCall.extend({ hook: z.enum(['inlet', 'outlet']) }),
      result: jsonObject,
    },
    manage: { params: pipelinesRequest.extend({ connection }), result: jsonObject },
  },
} satisfies Service;
