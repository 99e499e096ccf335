import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { type Database, openEmbedded } from '@penstock/db';
import { Vault } from '@penstock/secrets';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';

import { AuditLog } from '../audit-log.ts';
import { entryOf } from '../records.ts';
import { Chain } from './chain.ts';
import { prune } from './pruning.ts';
import { Sealer } from './sealer.ts';
import { verify } from './verification.ts';

let folder: string;
let database: Database;
let audit: AuditLog;
let chain: Chain;

const sql = (text: string) => database.query({ name: '', text }, []);
const event = { action: 'tool.run', actor: null, detail: { z: 1, 10: [0.1, 'é\0'], a: 1e21 } };

beforeAll(async () => {
  folder = await mkdtemp(path.join(tmpdir(), 'penstock-'));
  database = await openEmbedded(folder);
  audit = await AuditLog.start(database, 'test');
  chain = new Chain(database, new Vault('k'.repeat(32)));
});
afterAll(async () => {
  await audit.stop();
  await database.close();
  await rm(folder, { recursive: true });
});
beforeEach(async () => {
  await sql('TRUNCATE audit_records, audit_chain, audit_ends');
  await audit.open(Array.from({ length: 10 }, () => entryOf(event, 'success')));
  await new Sealer(chain).sealBatch();
});

test('racing sealers number each finished record once, and leave open ones alone', async () => {
  const [open, finished] = [entryOf(event, 'started'), entryOf(event, 'denied')];
  await audit.open([open, finished]);
  await Promise.all([1, 2, 3].map(() => new Sealer(chain).sealBatch()));
  await audit.close([finished]);
  await new Sealer(chain).sealBatch();

  expect(await verify(chain)).toEqual({ ok: true, first: 1, last: 11 });
  expect(await sql('SELECT id FROM audit_records')).toEqual([{ id: open.id }]);
});

test.for([
  ["UPDATE audit_chain SET outcome = 'failure' WHERE sequence IN (4, 7)", 'altered', 4],
  [`UPDATE audit_chain SET detail = detail || '{"z": 2}' WHERE sequence = 10`, 'altered', 10],
  ["UPDATE audit_chain SET time = time - interval '1 ms' WHERE sequence = 1", 'altered', 1],
  ['DELETE FROM audit_chain WHERE sequence = 5', 'missing', 5],
  ['DELETE FROM audit_chain WHERE sequence < 3', 'missing', 1],
  ['DELETE FROM audit_chain WHERE sequence > 8', 'missing', 9],
  [
    `INSERT INTO audit_chain (id, time, action, outcome, sequence, digest)
      VALUES (gen_random_uuid(), now(), 'tool.run', 'success', 11, '')`,
    'added',
    11,
  ],
  [`UPDATE audit_ends SET head = head || '{"sequence": 8}'`, 'forged_ends', undefined],
  ['DELETE FROM audit_ends', 'forged_ends', undefined],
] as const)('%s is found', async ([tampering, problem, sequence]) => {
  await sql(tampering);
  const { ok, breach } = await verify(chain);
  expect([ok, breach?.problem, breach?.sequence]).toEqual([false, problem, sequence]);
});

test('it verifies after pruning, and still misses a record', async () => {
  expect(await prune(chain, ({ sequence }) => sequence !== 7)).toEqual({ first: 1, last: 6 });
  expect(await verify(chain)).toEqual({ ok: true, first: 7, last: 10 });
  await sql('DELETE FROM audit_chain WHERE sequence = 7');
  expect((await verify(chain)).breach).toMatchObject({ problem: 'missing', sequence: 7 });
});

test('a record that was backdated to have it pruned stays, as evidence', async () => {
  await sql("UPDATE audit_chain SET time = '2001-01-01' WHERE sequence = 3");
  expect(await prune(chain, () => true)).toEqual({ first: 1, last: 2 });
  expect(await prune(chain, () => true)).toBeUndefined();
});
