import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { type AuditEvent, AuditLog, entryOf, type Outcome } from '@penstock/audit';
import { type Database, openEmbedded } from '@penstock/db';
import { sealContext } from '@penstock/protocol';
import { Vault } from '@penstock/secrets';
import { afterAll, beforeAll, expect, test } from 'vitest';

import { DAY_MS, Inventory, SYSTEM } from './inventory.ts';
import { InventoryReviews } from './reviews.ts';

const vault = new Vault('k'.repeat(32));
const daysAgo = (days: number) => new Date(Date.now() - days * DAY_MS);
let folder: string;
let database: Database;
let audit: AuditLog;

beforeAll(async () => {
  folder = await mkdtemp(path.join(tmpdir(), 'penstock-'));
  database = await openEmbedded(folder);
  audit = await AuditLog.start(database, 'test');
});
afterAll(async () => {
  await audit.stop();
  await database.close();
  await rm(folder, { recursive: true });
});

async function install(id: string, age: number, policy: object = {}) {
  const key = { kind: 'tool', id } as const;
  const flags = { outletEdits: false, toggle: false, fileHandler: false, manifold: false };
  const lists = { tools: [], hooks: [], warnings: [] };
  const description = {
    type: 'tool',
    ...flags,
    ...lists,
    icon: null,
    valves: null,
    userValves: null,
  };
  const createdAt = daysAgo(age);
  const version = {
    ...key,
    pluginId: id,
    installedAt: createdAt,
    hash: '',
    manifest: {},
    authorId: SYSTEM,
    sealedSource: vault.seal('def use(__oauth_token__): pass', sealContext(key, 'source')),
    sealedDescription: vault.seal(description, sealContext(key, 'description')),
  };
  const sealedPolicy = vault.seal(policy, sealContext(key, 'policy'));
  const labels = { name: id, userId: SYSTEM, meta: {}, grants: [] };
  await database.prisma.plugin.create({
    data: { ...key, ...labels, createdAt, sealedPolicy, version: { create: version } },
  });
}

function happened(
  pluginId: string,
  age: number,
  outcome: Outcome,
  event: Partial<AuditEvent> = {},
) {
  const detail = { kind: 'tool', ...event.detail };
  const whole = { action: 'tool.run', actor: null, pluginId, ...event, detail };
  return audit.open([entryOf(whole, outcome, daysAgo(age))]);
}

test('a review falls due once a period, and judges each plugin by its own use in it', async () => {
  await install('busy', 100, {
    egress: ['used.example:443', 'idle.example:443'],
    grants: ['oauth_token', 'browser_script', 'user_data'],
  });
  await happened('busy', 1, 'success');
  await happened('busy', 1, 'success', { action: 'platform.call', hook: 'chats.list' });
  for (const [age, grant] of [
    [1, 'used.example:443'],
    [95, 'idle.example:443'],
  ] as const) {
    await happened('busy', age, 'success', { action: 'sandbox.connect', detail: { grant } });
  }
  await install('forgotten', 100);
  await happened('forgotten', 95, 'success');
  await happened('forgotten', 1, 'success', { detail: { trial: true } });
  await happened('forgotten', 1, 'success', { action: 'pipe.run', detail: { kind: 'function' } });
  await install('young', 5, { egress: ['idle.example:443'] });
  // Of an earlier plugin with that id.
  for (const age of [6, 7, 8]) await happened('young', age, 'failure');
  const reviews = new InventoryReviews(database, audit, new Inventory(database, vault));

  await reviews.runIfDue(101);
  expect(await reviews.latest()).toEqual([]);
  await reviews.runIfDue(90);
  await reviews.runIfDue(90);

  const [review, ...others] = await reviews.latest();
  expect(others).toEqual([]);
  expect(
    review!.items.map(({ id, concerns }) => [id, ...concerns.map(({ reason }) => reason)]),
  ).toEqual([
    [
      'busy',
      'It holds `idle.example:443`, which it has not used in 90 days.',
      'It holds `browser_script`, which its source never asks for.',
    ],
    ['forgotten', 'It has not run in 90 days.'],
  ]);
  expect(review!.items[1]!.last_used_at! * 1000).toBeLessThan(+daysAgo(94));
});
