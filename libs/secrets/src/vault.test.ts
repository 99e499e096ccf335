import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { expect, onTestFinished, test } from 'vitest';

import { loadVault } from './load-vault.ts';
import { BrokenSeal, Vault } from './vault.ts';

const vault = new Vault('a'.repeat(32));
const otherVault = new Vault('b'.repeat(32));

test('a sealed value opens only unaltered, with its key and in its context', () => {
  const sealed = vault.seal({ key: 'sécret' }, 'here');
  const altered = sealed.slice(0, 20) + (sealed[20] === 'A' ? 'B' : 'A') + sealed.slice(21);

  expect(vault.open(sealed, 'here')).toEqual({ key: 'sécret' });
  expect(vault.seal({ key: 'sécret' }, 'here')).not.toBe(sealed);
  expect(() => vault.open(sealed, 'there')).toThrow(BrokenSeal);
  expect(() => vault.open(altered, 'here')).toThrow(BrokenSeal);
  expect(() => otherVault.open(sealed, 'here')).toThrow(BrokenSeal);
});

test('a derived secret depends on the key and the context alone', () => {
  expect(new Vault('a'.repeat(32)).derive('here')).toBe(vault.derive('here'));
  expect([vault.derive('there'), otherVault.derive('here')]).not.toContain(vault.derive('here'));
});

test('processes that start together agree on one key, which only its owner can read', async () => {
  const folder = await mkdtemp(path.join(tmpdir(), 'penstock-'));
  onTestFinished(() => rm(folder, { recursive: true }));

  const vaults = await Promise.all(
    [1, 2, 3, 4].map(() => loadVault({ PENSTOCK_DATA_DIR: folder })),
  );

  expect(new Set(vaults.map((one) => one.derive('same'))).size).toBe(1);
  expect((await stat(path.join(folder, 'secret.key'))).mode & 0o777).toBe(0o600);
});
