const OUTAGE_CODES = [
  // The network.
  /^E(CONNREFUSED|CONNRESET|PIPE|TIMEDOUT|HOSTUNREACH|NETUNREACH|NOTFOUND|AI_AGAIN)$/,
  // PostgreSQL: connection failures, exhausted resources, and shutdowns or time-outs.
  /^(08|53|57)\w{3}$/,
  // Prisma: the same, and no connection or transaction in time.
  /^P(1001|1002|1008|1017|2024|2028|2037)$/,
];

/** The `pg` client gives its own failures no code. */
const OUTAGE_MESSAGES =
  /^(Connection terminated|Query read timeout|timeout exceeded when trying to connect|Client has encountered a connection error)/;

/** Tells a database that cannot be reached, or cannot keep up, from a mistake in a query. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const code = 'code' in error ? String(error.code) : '';
  return OUTAGE_CODES.some((codes) => codes.test(code)) || OUTAGE_MESSAGES.test(error.message);
}
