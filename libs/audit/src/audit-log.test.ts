import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { type Database, openEmbedded } from '@penstock/db';
import { Fault } from '@penstock/protocol';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';

import { AuditLog } from './audit-log.ts';
import { Lease } from './lease.ts';
import { type AuditEntry, type AuditEvent, ended, entryOf } from './records.ts';

let folder: string;
let database: Database;

beforeAll(async () => {
  folder = await mkdtemp(path.join(tmpdir(), 'penstock-'));
  database = await openEmbedded(folder);
});
afterAll(async () => {
  await database.close();
  await rm(folder, { recursive: true });
});

const sql = <Row>(text: string, ...values: unknown[]) =>
  database.query<Row>({ name: text, text }, values);
const event: AuditEvent = { action: 'tool.run', actor: null };
const intentOf = (fields: Partial<AuditEvent> = {}) => entryOf({ ...event, ...fields }, 'started');
const stored = ({ id }: AuditEntry) => database.prisma.auditRecord.findUnique({ where: { id } });
const ofTurn = (turnId: string) => database.prisma.auditRecord.findMany({ where: { turnId } });

async function start(replica: string = randomUUID()) {
  const audit = await AuditLog.start(database, replica);
  onTestFinished(() => audit.stop());
  return audit;
}

async function duringOutage(work: () => Promise<unknown>) {
  await sql('ALTER TABLE audit_records RENAME TO away');
  try {
    await work();
  } finally {
    await sql('ALTER TABLE away RENAME TO audit_records');
  }
}

test.each([
  ['success', undefined],
  ['failure', new Error('A bug')],
  ['cancelled', new Fault('cancelled', 'Stopped')],
  ['denied', new Fault('forbidden', 'Not yours')],
])('an attempt is stored before its work, and as a %s when it ends', async (outcome, error) => {
  const audit = await start();
  const turnId = randomUUID();
  let during: unknown;

  const attempt = audit.attempt({ ...event, turnId }, async () => {
    during = await ofTurn(turnId);
    if (error) throw error;
  });

  expect(await attempt.catch((thrown: unknown) => thrown)).toBe(error);
  expect(during).toMatchObject([{ outcome: 'started', openOn: audit.replicaId }]);
  expect(await ofTurn(turnId)).toMatchObject([{ outcome, openOn: null }]);
});

test('a closed record cannot be changed or opened again', async () => {
  const audit = await start();
  const intent = intentOf();
  await audit.open([intent]);
  await audit.close([ended(intent, { durationMs: 5 })]);

  await audit.close([ended(intent, { fault: { code: 'timeout', message: 'Late' } })]);
  await audit.open([intent]);

  expect(await stored(intent)).toMatchObject({ outcome: 'success', durationMs: 5 });
});

test('intents that arrive together share a commit, which leaves out those of an old epoch', async () => {
  const audit = await start();
  const epoch = await audit.open([]);
  const turnId = randomUUID();

  const epochs = [epoch, undefined, epoch - 1, epoch];
  const seen = await Promise.all(epochs.map((given) => audit.open([intentOf({ turnId })], given)));

  expect(seen).toEqual(Array(4).fill(epoch));
  const commits = 'SELECT count(*)::int FROM audit_records WHERE turn_id = $1 GROUP BY xmin::text';
  expect(await sql(commits, turnId)).toEqual([{ count: 3 }]);
});

test('any text is stored, changed only where PostgreSQL cannot hold it', async () => {
  const audit = await start();
  const unit = fc.constantFrom('\0', '\ud83d', '\ude00', '\\', 'u0000', 'ud800', '"', "'", 'é');
  const property = fc.asyncProperty(fc.string({ unit }), async (text) => {
    const intent = intentOf({ hook: text, detail: { [text]: text } });
    await audit.open([intent]);

    const kept = text.replaceAll('\0', '\ufffd').replace(/\p{Surrogate}/gu, '\ufffd');
    expect(await stored(intent)).toMatchObject({ hook: kept, detail: { [kept]: kept } });
  });
  await fc.assert(property, { seed: 1 });
});

test('a record that cannot be encoded fails alone', async () => {
  const audit = await start();
  const good = intentOf();

  const writes = [audit.record({ ...event, detail: { count: 1n } }, 'success'), audit.open([good])];

  expect(await Promise.allSettled(writes)).toMatchObject([
    { reason: { code: 'audit_unavailable' } },
    { status: 'fulfilled' },
  ]);
  expect(await stored(good)).toMatchObject({ outcome: 'started' });
});

describe('during an outage', () => {
  const unavailable = { code: 'audit_unavailable' };

  test('no work runs, and its refusal and any outcomes are stored afterwards', async () => {
    const audit = await start();
    const [turnId, running] = [randomUUID(), intentOf()];
    await audit.open([running]);
    let hasRun = false;

    await duringOutage(async () => {
      const attempt = audit.attempt({ ...event, turnId }, async () => (hasRun = true));
      await expect(attempt).rejects.toMatchObject(unavailable);
      await expect(audit.close([ended(running, {})])).rejects.toMatchObject(unavailable);
    });

    expect(hasRun).toBe(false);
    await expect.poll(() => stored(running)).toMatchObject({ outcome: 'success' });
    expect(await ofTurn(turnId)).toMatchObject([
      { outcome: 'failure', detail: { error: unavailable } },
    ]);
  });

  test('a change does not commit without its record', async () => {
    const audit = await start();
    const id = randomUUID();

    await duringOutage(async () => {
      const change = audit.change(event, (tx) =>
        tx.replica.create({ data: { id, seenAt: new Date() } }),
      );
      await expect(change).rejects.toThrow('audit_records');
    });

    expect(await database.prisma.replica.count({ where: { id } })).toBe(0);
  });
});

describe('records that were left open are closed, with unknown effect', () => {
  const orphaned = { outcome: 'failure', openOn: null, detail: { effect: 'unknown', round: 1 } };

  async function leftOpen() {
    const [audit, intent] = [await start(), intentOf({ detail: { round: 1 } })];
    await audit.open([intent]);
    return { replica: audit.replicaId, intent };
  }

  test('by the same replica when it starts again', async () => {
    const [crashed, living] = [await leftOpen(), await leftOpen()];

    await start(crashed.replica);

    expect(await stored(crashed.intent)).toMatchObject(orphaned);
    expect(await stored(living.intent)).toMatchObject({ outcome: 'started' });
  });

  test('by another, once the lease has lapsed and the living have had time to renew', async () => {
    const [crashed, living] = [await leftOpen(), await leftOpen()];
    await sql(
      `UPDATE replicas SET seen_at = now() - interval '1 hour' WHERE id = $1`,
      crashed.replica,
    );
    const lease = new Lease(database, randomUUID());

    await lease.renew();
    expect(await stored(crashed.intent)).toMatchObject({ outcome: 'started' });
    await lease.renew();
    await lease.renew();

    expect(await stored(crashed.intent)).toMatchObject(orphaned);
    expect(await stored(living.intent)).toMatchObject({ outcome: 'started' });
  });
});
