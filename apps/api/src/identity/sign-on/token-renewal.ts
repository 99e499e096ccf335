import { setTimeout as sleep } from 'node:timers/promises';

import type { AuditEvent, AuditLog } from '@penstock/audit';
import type { Database, Transaction } from '@penstock/db';
import { Fault, type JsonObject } from '@penstock/protocol';

import { hasExpired, type Held, isDue } from './held-tokens.ts';

export const NO_LEASE = new Date(0);
const POLL_MS = 50;

/** One row of tokens, and the way to their issuer. */
export interface Renewal<Tokens extends Held> {
  event: AuditEvent;
  /** Longer than `renew` can take. */
  leaseMs: number;
  read(): Promise<{ held: Tokens; sealed: string } | undefined>;
  update(
    tx: Transaction,
    where: { sealed?: string; leasedUntil: Date | { lt: Date } },
    data: { sealed?: string; leasedUntil: Date },
  ): Promise<{ count: number }>;
  seal(held: Tokens): string;
  /** Undefined if the issuer has withdrawn the grant. Any other failure may pass, and is thrown. */
  renew(old: Tokens): Promise<Tokens | undefined>;
  onWithdrawn(): Promise<void>;
  /** What the caller is told of a failure, and what the audit keeps of it. */
  explain(error: unknown): { message: string; detail?: JsonObject };
}

interface Services {
  database: Database;
  audit: AuditLog;
}

/** A refresh token may work only once, so one caller takes a lease and the others wait for it. */
export async function renewedIfDue<Tokens extends Held>(
  row: Renewal<Tokens>,
  services: Services,
): Promise<Tokens | undefined> {
  for (; ; await sleep(POLL_MS)) {
    const stored = await row.read();
    if (!stored || !isDue(stored.held)) return stored?.held;
    const free = { sealed: stored.sealed, leasedUntil: { lt: new Date() } };
    const lease = { leasedUntil: new Date(Date.now() + row.leaseMs) };
    const { count } = await row.update(services.database.prisma, free, lease);
    if (count === 1) return renew(row, stored.held, lease, services);
  }
}

async function renew<Tokens extends Held>(
  row: Renewal<Tokens>,
  old: Tokens,
  lease: { leasedUntil: Date },
  { database, audit }: Services,
): Promise<Tokens | undefined> {
  let held: Tokens | undefined;
  try {
    held = await row.renew(old);
  } catch (error) {
    const { message, detail } = row.explain(error);
    await row.update(database.prisma, lease, { leasedUntil: NO_LEASE });
    await audit.record({ ...row.event, detail }, 'failure');
    if (!hasExpired(old)) return old;
    throw new Fault('provider_error', `${message} Try again.`, { status: 503, retryAfter: '1' });
  }
  if (!held) {
    await row.onWithdrawn();
    return undefined;
  }

  const data = { sealed: row.seal(held), leasedUntil: NO_LEASE };
  await audit.change(row.event, (tx) => row.update(tx, lease, data));
  return held;
}
