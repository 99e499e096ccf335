import { z } from 'zod';

export const baseUrl = z
  .url({ protocol: /^https?$/ })
  .max(2048)
  .refine((url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url), {
    error: 'Expected a URL without credentials or a query. The key has its own setting',
  })
  .transform((url) => url.replace(/\/+$/, ''));

/** A key travels in a header. */
export const apiKey = z
  .string()
  .trim()
  .max(16_384)
  .regex(/^[ -~]*$/, 'Expected printable ASCII characters');

/** Settings that would change how a provider is called are refused rather than ignored. */
export const connectionConfig = z.looseObject({
  connection_id: z.string().nullish(),
  enable: z.boolean().nullish(),
  prefix_id: z.string().trim().max(128).nullish(),
  model_ids: z.array(z.string().min(1).max(512)).nullish(),
  /** `azure`, `anthropic`, `ollama` or `pipelines`. Any other speaks OpenAI's API. */
  provider: z.string().trim().toLowerCase().max(64).nullish(),
  auth_type: z.enum(['bearer', 'none', 'microsoft_entra_id', 'azure_ad']).nullish(),
  azure: z.boolean().nullish(),
  api_version: z
    .string()
    .trim()
    .regex(/^[\w.-]{0,64}$/)
    .nullish(),
  api_type: z
    .string()
    .refine((type) => type !== 'responses', 'The Responses API is not supported')
    .nullish(),
  headers: z.strictObject({}, 'Custom headers are not supported').nullish(),
});

/** Open WebUI's form: three lists that go together by position. */
export const connectionsForm = z.object({
  ENABLE_OPENAI_API: z.boolean().nullish(),
  OPENAI_API_BASE_URLS: z.array(baseUrl).max(100),
  OPENAI_API_KEYS: z.array(apiKey).nullish(),
  OPENAI_API_CONFIGS: z.record(z.string(), connectionConfig).nullish(),
});
export type ConnectionsForm = z.infer<typeof connectionsForm>;

export const connectionsView = connectionsForm.extend({
  OPENAI_API_BASE_URLS: z.array(z.string()),
});

export const connectionStatus = z.object({
  /** `unchecked`: its models are given as `model_ids`, so it is not asked. */
  state: z.enum(['ready', 'failing', 'disabled', 'unchecked']),
  error: z.string().nullable(),
  models: z.array(z.string()),
});
export type ConnectionStatus = z.infer<typeof connectionStatus>;

const address = z.object({ url: z.string(), key: z.string() });
const provider = address.extend({ id: z.string(), config: connectionConfig });
export type Provider = z.infer<typeof provider>;

/** What is stored, sealed as a whole. */
export const connectionList = z.object({
  isEnabled: z.boolean().default(true),
  providers: z.array(provider).default([]),
  /** What the environment said when it was last taken up. */
  environment: address.optional(),
});
export type ConnectionList = z.infer<typeof connectionList>;
