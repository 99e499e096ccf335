import { readFileSync } from 'node:fs';

import { parseKeyPairsIntoRecord } from '@opentelemetry/core';
import { userAgent } from '@penstock/outbound';
import { otlpProtocol, StartupError } from '@penstock/settings';
import { z } from 'zod';

const PREFIX = 'OTEL_EXPORTER_OTLP_';

const file = z.string().transform((name, context) => {
  try {
    return readFileSync(name, 'utf8');
  } catch (error) {
    context.addIssue((error as Error).message);
    return z.NEVER;
  }
});
const word = z.string().trim().toLowerCase();

const schema = z.object({
  ENDPOINT: z.url({ protocol: /^https?$/ }),
  PROTOCOL: otlpProtocol.default('http/protobuf'),
  COMPRESSION: word.pipe(z.enum(['gzip', 'none'])).default('none'),
  TIMEOUT: z.coerce.number().int().positive().default(10_000),
  CERTIFICATE: file.optional(),
  CLIENT_KEY: file.optional(),
  CLIENT_CERTIFICATE: file.optional(),
});

export type OtlpSettings = z.infer<typeof schema> & { headers: Record<string, string> };

/** OpenTelemetry's standard variables, for the logs signal. Undefined if export is not asked for. */
export function readOtlpSettings(env: NodeJS.ProcessEnv): OtlpSettings | undefined {
  const nameOf = (key: PropertyKey): string =>
    env[`${PREFIX}LOGS_${String(key)}`] ? `${PREFIX}LOGS_${String(key)}` : PREFIX + String(key);
  const read = (key: string): string | undefined => env[nameOf(key)] || undefined;
  const address = read('ENDPOINT');
  if (!address || env.OTEL_LOGS_EXPORTER?.toLowerCase() === 'none') return undefined;

  // Only for gRPC may the scheme be left out.
  const scheme = read('INSECURE')?.toLowerCase() === 'true' ? 'http' : 'https';
  const isBare = read('PROTOCOL')?.toLowerCase() === 'grpc' && !address.includes('://');
  const given = Object.fromEntries(Object.keys(schema.shape).map((key) => [key, read(key)]));
  const { data, error } = schema.safeParse({
    ...given,
    ENDPOINT: isBare ? `${scheme}://${address}` : address,
  });
  if (error) {
    const problems = error.issues.map(({ path, message }) => `${nameOf(path[0]!)}: ${message}`);
    throw new StartupError(`Invalid settings:\n${problems.join('\n')}`);
  }

  const url = new URL(data.ENDPOINT);
  if (!env[`${PREFIX}LOGS_ENDPOINT`]) url.pathname = url.pathname.replace(/\/?$/, '/v1/logs');
  const chosen = ['HEADERS', 'LOGS_HEADERS']
    .flatMap((key) => Object.entries(parseKeyPairsIntoRecord(env[PREFIX + key])))
    .map(([name, value]) => [name.toLowerCase(), value] as const);
  const headers = { 'user-agent': userAgent(), ...Object.fromEntries(chosen) };
  return { ...data, ENDPOINT: url.href, headers };
}
