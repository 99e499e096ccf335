import { homedir } from 'node:os';
import path from 'node:path';

import { poolName } from '@penstock/protocol';
import { z } from 'zod';

import { pools } from './pools.ts';

export const MEGABYTE = 1024 * 1024;
export const MIN_SECRET_KEY_LENGTH = 32;

const count = z.coerce.number().int().positive();
const seconds = z.coerce.number().positive().max(86_400);
const megabytes = z.coerce.number().positive().max(128);
const folder = z.string().transform((value) => path.resolve(value));
const proxy = z
  .string()
  .transform((value) => (value.includes('://') ? value : `http://${value}`))
  .pipe(z.url({ protocol: /^https?$/ }));
const list = z.string().transform((text) =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean),
);
/** A password may hold a comma, so one counts only before a scheme. */
const addresses = (protocol: RegExp): z.ZodType<string[], string> =>
  z
    .string()
    .transform((text) => text.split(/\s*,\s*(?=[a-z+]+:\/\/)/))
    .pipe(z.array(z.url({ protocol })));
const network = z.union(
  [z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()],
  'Expected an address or a CIDR range',
);
const word = z.string().trim().toLowerCase();
export const otlpProtocol = word.pipe(z.enum(['http/protobuf', 'http/json', 'grpc']));
const onOrOff = z.enum(['on', 'off']);
const role = z.enum(['admin', 'author', 'auditor', 'user', 'pending']);
/** `value=role`. The value may itself hold an equals sign. */
const roleMapping = z
  .string()
  .transform((pair) => pair.split(/\s*=\s*(?=[^=]*$)/))
  .pipe(z.tuple([z.string().min(1), role], 'Expected value=role'));
const issuer = z
  .url()
  .regex(/^https:|^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$)/, 'Expected HTTPS');

const schema = z
  .object({
    HOST: z.string().default('127.0.0.1'),
    PORT: z.coerce.number().int().min(0).max(65_535).default(8080),
    DATABASE_URL: z.url({ protocol: /^postgres(ql)?$/ }).optional(),
    NATS_URL: addresses(/^(nats|tls)$/).optional(),
    REDIS_URL: addresses(/^rediss?(\+(cluster|sentinel))?$/).optional(),
    OPENAI_API_BASE_URL: z.url({ protocol: /^https?$/ }).optional(),
    OPENAI_API_KEY: z.string().optional(),
    PENSTOCK_DATA_DIR: folder.prefault('.penstock'),
    PENSTOCK_CACHE_DIR: folder.prefault(path.join(homedir(), '.cache', 'penstock')),
    PENSTOCK_PREPARED_DIR: folder.optional(),
    PENSTOCK_PYTHON: z.string().default('python3'),
    PENSTOCK_BUILD_TIMEOUT_SECONDS: seconds.default(900),
    PENSTOCK_BUILD_MEMORY_MB: count.default(2048),
    PENSTOCK_BUILD_DISK_MB: count.default(16_384),
    PENSTOCK_SANDBOX: onOrOff.default('on'),
    PENSTOCK_LANDLOCK_ABI: z.coerce.number().int().min(0).optional(),
    HTTPS_PROXY: proxy.optional(),
    HTTP_PROXY: proxy.optional(),
    NO_PROXY: z.string().optional(),
    SSL_CERT_FILE: z.string().optional(),
    NODE_EXTRA_CA_CERTS: z.string().optional(),
    PENSTOCK_PLUGIN_DISK_MB: count.default(1024),
    PENSTOCK_PLUGIN_PROCESSES: count.default(16),
    PENSTOCK_PLUGIN_CPU_CORES: z.coerce.number().positive().default(1),
    PENSTOCK_PLUGIN_COPIES: count.default(4),
    PENSTOCK_PLUGIN_IDLE_SECONDS: seconds.default(600),
    PENSTOCK_MCP_FOLDERS: list.pipe(z.array(folder)).optional(),
    PENSTOCK_TOOL_LIST_SECONDS: seconds.default(300),
    PENSTOCK_PROVIDER_POOL: poolName.default('default'),
    PENSTOCK_POOL: poolName.default('default'),
    PENSTOCK_POOLS: pools.prefault('{}'),
    PENSTOCK_SECRET_KEY: z.string().min(MIN_SECRET_KEY_LENGTH).optional(),
    PENSTOCK_NEW_SECRET_KEY: z.string().min(MIN_SECRET_KEY_LENGTH).optional(),
    PENSTOCK_ADMIN_EMAIL: z
      .string()
      .regex(/^\S+@\S+$/, 'Expected an e-mail address')
      .optional(),
    PENSTOCK_ADMIN_PASSWORD: z.string().optional(),
    PENSTOCK_SESSION_HOURS: z.coerce.number().positive().max(8760).default(168),
    OTEL_TRACES_EXPORTER: word.pipe(z.enum(['otlp', 'none'])).default('none'),
    OTEL_EXPORTER_OTLP_PROTOCOL: otlpProtocol.default('http/protobuf'),
    OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: otlpProtocol.optional(),
    PENSTOCK_MAX_TURNS: count.default(4096),
    PENSTOCK_WORKER_SESSIONS: count.default(1024),
    PENSTOCK_METRICS_PORT: count.max(65_535).optional(),
    PENSTOCK_AUDIT_CONTENT: z.enum(['digest', 'redacted']).default('digest'),
    PENSTOCK_AUDIT_RETENTION_DAYS: z.coerce.number().positive().max(36_500).optional(),
    PENSTOCK_FETCH_ICONS: onOrOff.default('on'),
    PENSTOCK_TWO_PERSON_RULE: onOrOff.default('off'),
    PENSTOCK_REVIEW_DAYS: z.coerce.number().positive().max(3650).default(90),
    PENSTOCK_MCP_SERVER: onOrOff.default('on'),
    PENSTOCK_PASSWORD_SIGN_IN: onOrOff.default('on'),
    PENSTOCK_OIDC_ISSUER: issuer.optional(),
    PENSTOCK_OIDC_CLIENT_ID: z.string().optional(),
    PENSTOCK_OIDC_CLIENT_SECRET: z.string().optional(),
    PENSTOCK_OIDC_REDIRECT_URI: z.url({ protocol: /^https?$/ }).optional(),
    PENSTOCK_OIDC_SCOPES: z
      .string()
      .regex(/(^| )openid( |$)/, 'Expected scopes between spaces, with openid among them')
      .default('openid email profile'),
    PENSTOCK_OIDC_GROUPS_CLAIM: z.string().optional(),
    PENSTOCK_OIDC_ROLES_CLAIM: z.string().optional(),
    PENSTOCK_OIDC_ROLES: list.pipe(z.array(roleMapping)).optional(),
    PENSTOCK_OIDC_DEFAULT_ROLE: role.exclude(['admin']).default('pending'),
    PENSTOCK_OIDC_TRUST_EMAIL: onOrOff.default('off'),
    PENSTOCK_TRUSTED_PROXIES: list.pipe(z.array(network)).optional(),
    PENSTOCK_USER_TURNS_PER_MINUTE: count.optional(),
    PENSTOCK_USER_CONCURRENT_TURNS: count.optional(),
    PENSTOCK_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error']).default('info'),
    PENSTOCK_MAX_REQUEST_MB: megabytes.default(32),
    PENSTOCK_MAX_OUTPUT_MB: megabytes.default(16),
    PENSTOCK_MAX_CHAT_MB: megabytes.default(64),
    PENSTOCK_MAX_SOURCE_MB: megabytes.default(2),
    PENSTOCK_MAX_UPLOAD_MB: z.coerce.number().positive().max(2000).default(100),
    PENSTOCK_MAX_JSON_DEPTH: count.max(500).default(100),
    PENSTOCK_MAX_TOOL_ROUNDS: count.default(30),
    PENSTOCK_MAX_TOOL_DEPTH: count.default(4),
    PENSTOCK_EXTRACTION_TIMEOUT_SECONDS: seconds.default(120),
    PENSTOCK_EXTRACTION_MEMORY_MB: count.default(1024),
    PENSTOCK_MAX_CALL_DEPTH: count.default(4),
    PENSTOCK_BACKGROUND_SECONDS: seconds.default(60),
    PENSTOCK_PROVIDER_TIMEOUT_SECONDS: seconds.default(300),
    PENSTOCK_PROVIDER_RETRIES: z.coerce.number().int().min(0).max(10).default(2),
    PENSTOCK_PROVIDER_RETRY_SECONDS: seconds.default(5),
    PENSTOCK_QUESTION_TIMEOUT_SECONDS: seconds.default(300),
    PENSTOCK_TURN_TIMEOUT_SECONDS: seconds.default(3600),
    PENSTOCK_SHUTDOWN_GRACE_SECONDS: seconds.max(3600).default(10),
  })
  .refine((values) => !values.PENSTOCK_ADMIN_EMAIL === !values.PENSTOCK_ADMIN_PASSWORD, {
    error: 'PENSTOCK_ADMIN_EMAIL and PENSTOCK_ADMIN_PASSWORD must be set together',
  })
  .refine((values) => !values.PENSTOCK_OIDC_ISSUER === !values.PENSTOCK_OIDC_CLIENT_ID, {
    error: 'PENSTOCK_OIDC_ISSUER and PENSTOCK_OIDC_CLIENT_ID must be set together',
  })
  .refine((values) => !values.PENSTOCK_OIDC_ROLES_CLAIM === !values.PENSTOCK_OIDC_ROLES, {
    error: 'PENSTOCK_OIDC_ROLES_CLAIM and PENSTOCK_OIDC_ROLES must be set together',
  })
  .refine((values) => values.PENSTOCK_PASSWORD_SIGN_IN === 'on' || values.PENSTOCK_OIDC_ISSUER, {
    error: 'PENSTOCK_PASSWORD_SIGN_IN=off needs PENSTOCK_OIDC_ISSUER, or nobody could sign in',
  });

export type Settings = z.infer<typeof schema>;
export const SETTINGS = Symbol('Settings');

/** Stops start-up with a message for the operator, and no stack trace. */
export class StartupError extends Error {}

export function readSettings(environment: NodeJS.ProcessEnv): Settings {
  const { https_proxy: HTTPS_PROXY, http_proxy: HTTP_PROXY, no_proxy: NO_PROXY } = environment;
  const given = [{ HTTPS_PROXY, HTTP_PROXY, NO_PROXY }, environment]
    .flatMap((variables) => Object.entries(variables))
    .filter(([, value]) => value);
  const { data, error } = schema.safeParse(Object.fromEntries(given));
  if (error) throw new StartupError(`Invalid settings:\n${z.prettifyError(error)}`);
  return data;
}
