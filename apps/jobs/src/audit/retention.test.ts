import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { AuditLog, Chain, entryOf, ExportCursor, Sealer, verify } from '@penstock/audit';
import { openEmbedded } from '@penstock/db';
import { Vault } from '@penstock/secrets';
import { expect, onTestFinished, test } from 'vitest';

import { applyRetention } from './retention.ts';

test('retention removes only what is old and has reached the receiver', async () => {
  const folder = await mkdtemp(path.join(tmpdir(), 'penstock-'));
  const database = await openEmbedded(folder);
  const audit = await AuditLog.start(database, 'test');
  onTestFinished(async () => {
    await audit.stop();
    await database.close();
    await rm(folder, { recursive: true });
  });
  const chain = new Chain(database, new Vault('k'.repeat(32)));
  const cursor = new ExportCursor(database);
  const times = [50, 49, 48, 47, 1].map((days) => new Date(Date.now() - days * 86_400_000));
  await audit.open(
    times.map((time) => entryOf({ action: 'tool.run', actor: null }, 'success', time)),
  );
  await new Sealer(chain).sealBatch();
  const firstKept = async () => {
    await applyRetention(chain, audit, 30, new AbortController().signal);
    const { ok, first } = await verify(chain);
    return ok && first;
  };

  expect(await firstKept()).toBe(1);
  await cursor.advance(0, 2);
  await cursor.setAside(2, 3, 'The token is wrong.', true);
  await cursor.advance(3, 5);
  expect(await firstKept()).toBe(3);

  // A minute on, the next success makes the cursor go back for what was refused.
  await database.query(
    { name: '', text: 'UPDATE audit_export SET retry_at = now() - $1::interval' },
    ['1 s'],
  );
  await cursor.advance(5, 5);
  expect(await cursor.status()).toMatchObject({ exported: 2, refused_from: null });
  await cursor.advance(2, 5);
  expect(await firstKept()).toBe(5);
});
