import { z } from 'zod';

const OUTAGE_CODES = [
  // The network.
  /^E(CONNREFUSED|CONNRESET|PIPE|TIMEDOUT|HOSTUNREACH|NETUNREACH|NOTFOUND|AI_AGAIN)$/,
  // PostgreSQL: connection failures, exhausted resources, and shutdowns or time-outs.
  /^(08|53|57)\w{3}$/,
  // Prisma: the same, and no connection or transaction in time.
  /^P(1001|1002|1008|1017|2024|2028|2037)$/,
];

/** The `pg` client gives its own failures no code. */
const OUTAGE_MESSAGES = [
  'Connection terminated',
  'Query read timeout',
  'timeout exceeded when trying to connect',
  'Client has encountered a connection error',
];

const REFUSAL_CODES = { duplicate: 'P2002', missing: 'P2025', long_list: 'P2029' };

/** Tells a database that cannot be reached, or cannot keep up, from a mistake in a query. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return (
    codesOf(error).some((code) => OUTAGE_CODES.some((pattern) => pattern.test(code))) ||
    OUTAGE_MESSAGES.some((message) => error.message.startsWith(message))
  );
}

/** PostgreSQL takes no NUL character, in `text` or in `jsonb`. */
export function isUnstorableText(error: unknown): boolean {
  return codesOf(error).some((code) => code === '22021' || code === '22P05');
}

/** Whether Prisma refused a repeated unique value, a row that is not there, or too many values. */
export function failedWith(error: unknown, refusal: keyof typeof REFUSAL_CODES): boolean {
  return codesOf(error).includes(REFUSAL_CODES[refusal]);
}

/** Prisma nests the driver's code at a depth that depends on the call that failed. */
const codeCarrier = z.object({
  code: z.unknown().optional(),
  originalCode: z.unknown().optional(),
  cause: z.unknown().optional(),
  meta: z.object({ driverAdapterError: z.unknown().optional() }).optional(),
});

function codesOf(error: unknown): string[] {
  const { data } = codeCarrier.safeParse(error);
  if (!data) return [];
  const own = [data.code, data.originalCode].filter((code) => typeof code === 'string');
  return [...own, ...codesOf(data.meta?.driverAdapterError ?? data.cause)];
}
