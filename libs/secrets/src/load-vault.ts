import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';

import { MIN_SECRET_KEY_LENGTH, type Settings, StartupError } from '@penstock/settings';

import { Vault } from './vault.ts';

/** Uses PENSTOCK_SECRET_KEY, or else `secret.key` in the data folder, made on the first start. */
export async function loadVault(
  settings: Pick<Settings, 'PENSTOCK_SECRET_KEY' | 'PENSTOCK_DATA_DIR'>,
): Promise<Vault> {
  if (settings.PENSTOCK_SECRET_KEY) return new Vault(settings.PENSTOCK_SECRET_KEY);

  const file = path.join(settings.PENSTOCK_DATA_DIR, 'secret.key');
  const secret = await readOrCreate(file).catch((cause: unknown) => {
    throw new StartupError(
      `Cannot keep a key in PENSTOCK_DATA_DIR, and PENSTOCK_SECRET_KEY is not set. ${String(cause)}`,
    );
  });
  if (secret.length < MIN_SECRET_KEY_LENGTH) {
    throw new StartupError(`${file} holds no usable key. Restore it, or set PENSTOCK_SECRET_KEY.`);
  }
  return new Vault(secret);
}

async function readOrCreate(file: string): Promise<string> {
  if (!existsSync(file)) await create(file);
  return (await readFile(file, 'utf8')).trim();
}

/** Linking is atomic and never replaces, so processes that race all read the same, whole key. */
async function create(file: string): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(draft, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600, flush: true });
  try {
    await link(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    await rm(draft);
  }
}
