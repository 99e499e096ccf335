import { z } from 'zod';

import { jsonObject, pluginEvent, toolSpec } from './chat.ts';
import type { Service } from './contract.ts';
import { policy } from './plugin.ts';

// Between the tool-runners and those who want an MCP or OpenAPI server listed or called.

/** How a value is spelled, in OpenAPI's terms. The style `json` stands for a JSON media type. */
const spelling = z.object({
  style: z.string(),
  explode: z.boolean(),
  allowReserved: z.boolean().optional(),
});
export type Spelling = z.infer<typeof spelling>;

const slot = z.object({ in: z.enum(['path', 'query', 'header', 'cookie']), name: z.string() });
export type Slot = z.infer<typeof slot>;

/** All that it takes to turn a tool's arguments into a request, without the spec. */
export const httpOperation = z.object({
  method: z.string(),
  /** A template, from the root of the server's origin. */
  path: z.string(),
  parameters: z.array(z.object({ ...slot.shape, ...spelling.shape, argument: z.string() })),
  body: z
    .object({
      mediaType: z.string(),
      required: z.boolean(),
      /** The argument that holds it. Without one, its fields are arguments themselves. */
      argument: z.string().optional(),
      /** The fields of a form that are not spelled the default way. */
      spellings: z.record(z.string(), spelling),
      /** The fields of a form that are files, each with its media type. */
      files: z.record(z.string(), z.string()),
    })
    .optional(),
  accept: z.string().optional(),
  /** Where its security scheme wants an API key. */
  apiKey: slot.optional(),
});
export type HttpOperation = z.infer<typeof httpOperation>;

export const servedTool = toolSpec.extend({
  /** False only if the server says that it changes nothing. */
  writes: z.boolean(),
  operation: httpOperation.optional(),
});
export type ServedTool = z.infer<typeof servedTool>;

/** What a server offers. */
export const toolCatalogue = z.object({
  title: z.string(),
  tools: z.array(servedTool),
  /** What could not be offered. */
  problems: z.array(z.object({ name: z.string(), reason: z.string() })),
});
export type ToolCatalogue = z.infer<typeof toolCatalogue>;

export const toolServerPolicy = policy.pick({
  timeout_seconds: true,
  concurrency: true,
  pool: true,
  memory_mb: true,
  egress: true,
});

/** All that a worker needs to reach one server for one user. */
export const serverBinding = z.object({
  /** Tells the server from any other, and from one that had its id before. */
  installation: z.uuid(),
  /** Changes with its settings. */
  revision: z.string(),
  /** Null while its tools are listed for everyone. */
  user: z.string().nullable(),
  via: z.enum(['openapi', 'http', 'sse', 'stdio']),
  url: z.string(),
  /** The spec: its path or URL, or else its text. */
  path: z.string(),
  spec: z.string().optional(),
  headers: z.record(z.string(), z.string()),
  apiKey: z.string().optional(),
  command: z.string(),
  args: z.array(z.string()),
  env: policy.shape.env,
  policy: toolServerPolicy,
  /** Values to scrub from whatever the server says. */
  secrets: z.array(z.string()),
});
export type ServerBinding = z.infer<typeof serverBinding>;

/** What a server's refusal says of the authorization that it wants. */
export const authChallenge = z.object({
  status: z.int(),
  scope: z.string().optional(),
  resourceMetadataUrl: z.string().optional(),
});
export type AuthChallenge = z.infer<typeof authChallenge>;

/** What a worker tells while it lists or calls, whichever way that ends. */
export const serverReport = z.union([
  z.object({ event: pluginEvent }),
  /** For the audit record. */
  z.object({ detail: jsonObject }),
  z.object({ challenge: authChallenge }),
  z.object({ listChanged: z.literal(true) }),
]);
export type ServerReport = z.infer<typeof serverReport>;

export const resultPart = z.union([
  z.object({ text: z.string() }),
  z.object({ name: z.string().optional(), mediaType: z.string(), base64: z.string() }),
]);
export type ResultPart = z.infer<typeof resultPart>;

export const toolServerService = {
  name: 'tool-servers',
  client: { ask: { params: pluginEvent, result: z.unknown() } },
  server: {
    list: { params: serverBinding, item: serverReport, result: toolCatalogue },
    call: {
      params: z.object({
        server: serverBinding,
        turn: z.string(),
        tool: servedTool,
        arguments: jsonObject,
      }),
      item: serverReport,
      result: z.array(resultPart),
    },
  },
} satisfies Service;
