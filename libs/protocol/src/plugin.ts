import { z } from 'zod';

import { jsonObject, toolSpec } from './chat.ts';

/** Open WebUI keeps tools and functions apart: each has its own routes and its own ids. */
export const pluginKind = z.enum(['tool', 'function']);
export type PluginKind = z.infer<typeof pluginKind>;

/** Ties a sealed value to its plugin, so that it cannot be opened as another's. */
export function sealContext(
  { kind, id }: { kind: PluginKind; id: string },
  part:
    | 'source'
    | 'description'
    | 'policy'
    | 'valves'
    | `secret key${'' | ` on trial ${string}`}`
    | `valves of ${string}`
    | `ticket for ${string}`,
): string {
  return `${kind} ${id}: ${part}`;
}

export const hookName = z.enum(['inlet', 'request', 'stream', 'outlet']);
export type HookName = z.infer<typeof hookName>;

/** What loading a plugin's source reveals. Stored with each version. */
export const description = z.object({
  type: z.enum(['tool', 'filter', 'pipe', 'action', 'event']),
  /** Open WebUI's classes, unless it is a module-level `run` or a `Pipeline`. */
  style: z.enum(['class', 'run', 'pipeline']).optional(),
  /** The tools that a `run` names in `workflow["tools"]`. */
  chains: z.array(z.string()).optional(),
  tools: z.array(toolSpec),
  hooks: z.array(hookName),
  /** False when there is no outlet, or it provably only returns its argument. */
  outletEdits: z.boolean(),
  toggle: z.boolean(),
  fileHandler: z.boolean(),
  /** `self.citation`. Unless it is false, a tool's results are cited. */
  citation: z.boolean().nullish(),
  /** An action's buttons, if it has several. */
  actions: z
    .array(
      z.object({ id: z.string(), name: z.string().optional(), icon_url: z.string().optional() }),
    )
    .optional(),
  icon: z.string().nullable(),
  /** A pipe with `pipes`, offering several models. */
  manifold: z.boolean(),
  /** JSON Schemas, keyed by alias where a valve has one. */
  valves: jsonObject.nullable(),
  userValves: jsonObject.nullable(),
  /** What could not be offered as written, such as a method with an unsupported hint. */
  warnings: z.array(z.string()),
});
export type Description = z.infer<typeof description>;

export const DEFAULT_POOL = 'default';
export const poolName = z.string().regex(/^[a-z0-9][a-z0-9-]{0,62}$/);

export const policy = z.strictObject({
  timeout_seconds: z.number().positive().max(86_400),
  memory_mb: z.int().positive(),
  concurrency: z.int().positive(),
  egress: z.array(z.string().min(1)),
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string().regex(/^[^\0]*$/)),
  grants: z.array(z.enum(['oauth_token', 'browser_script', 'user_data', 'all_users_data'])),
  pool: poolName,
  state: z.enum(['per_user', 'shared']),
  activation: z.enum(['always', 'default_on', 'opt_in']),
  outlet: z.enum(['hold', 'after']),
  on_error: z.enum(['block', 'skip']),
});
export type Policy = z.infer<typeof policy>;

/** The user's access token from single sign-on. `expires_at` is in seconds since 1970. */
export const oauthToken = z.object({
  access_token: z.string(),
  token_type: z.literal('Bearer'),
  expires_at: z.int().nullable(),
});
export type OAuthToken = z.infer<typeof oauthToken>;

/** All that a worker needs to run one version of a plugin for one user. */
export const pluginBinding = z.object({
  kind: pluginKind,
  id: z.string(),
  /** SHA-256 of the source, in hex. A worker that lacks the source asks for it. */
  hash: z.string(),
  /** Likewise for the lock of its packages. Null when the base set is all that it needs. */
  lock: z.hash('sha256').nullable(),
  /** Tells the plugin from earlier ones with its id, whose files it must not get. Null for a trial. */
  installation: z.int().nullable(),
  /** Lets the worker report this version's activity. */
  ticket: z.string(),
  /** Its processes are killed once this has been revoked. */
  warrant: z.string().optional(),
  /** Lets it call the platform, in one turn. */
  capability: z.string().optional(),
  /** Only with the grant `oauth_token`. */
  oauthToken: oauthToken.optional(),
  policy,
  valves: jsonObject,
  userValves: jsonObject,
  /** Values to scrub from whatever the plugin reports. */
  secrets: z.array(z.string()),
});
export type PluginBinding = z.infer<typeof pluginBinding>;

export const valveScope = z.enum(['valves', 'userValves']);
export type ValveScope = z.infer<typeof valveScope>;

/** What plugins are told of a turn. */
export const turnContext = z.object({
  id: z.string(),
  user: z.looseObject({ id: z.string() }),
  /** The model's entry in the model list. */
  model: jsonObject,
  /** Holds `chat_id`, `message_id`, `session_id`, `files` and `features`, among others. */
  metadata: jsonObject,
  /** The caller's HTTP request, without credentials. */
  request: z.object({
    url: z.string(),
    headers: z.record(z.string(), z.string()),
    client: z.string(),
  }),
});
export type TurnContext = z.infer<typeof turnContext>;

/** An edit of `__metadata__`, by top-level key, so that parallel calls' edits merge. */
export const metadataPatch = z.object({ set: jsonObject, unset: z.array(z.string()) });
export type MetadataPatch = z.infer<typeof metadataPatch>;

export function patched(metadata: TurnContext['metadata'], patch: MetadataPatch): typeof metadata {
  const entries = Object.entries({ ...metadata, ...patch.set });
  return Object.fromEntries(entries.filter(([key]) => !patch.unset.includes(key)));
}

/** What a secret reads as. Posted back, it keeps the value. */
export const PLACEHOLDER = '********';
