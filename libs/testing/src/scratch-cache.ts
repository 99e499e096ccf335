import { mkdtemp, readdir, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { preparePythonHost } from '@penstock/python-host';
import { readSettings } from '@penstock/settings';

/** A new `PENSTOCK_CACHE_DIR` with no plugin's environment. It borrows the base one, and uv. */
export async function scratchCache(): Promise<string> {
  const { PENSTOCK_CACHE_DIR, PENSTOCK_PYTHON } = process.env;
  const settings = readSettings({ PENSTOCK_CACHE_DIR, PENSTOCK_PYTHON });
  await preparePythonHost(settings);
  const cache = await mkdtemp(path.join(tmpdir(), 'penstock-cache-'));
  for (const name of await readdir(settings.PENSTOCK_CACHE_DIR)) {
    if (!/^python-(base|uv)-\w+$/.test(name)) continue;
    await symlink(path.join(settings.PENSTOCK_CACHE_DIR, name), path.join(cache, name));
  }
  return cache;
}
