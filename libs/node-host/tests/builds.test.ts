import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { preparePythonHost } from '@penstock/python-host';
import { declaredPackages, hashOfLock } from '@penstock/requirements';
import { prepareSandbox } from '@penstock/sandbox';
import { readSettings } from '@penstock/settings';
import { NpmRegistry, REGISTRY_TOKEN } from '@penstock/testing/standalone';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';

import { NodeEnvironments } from '../src/index.ts';

const registry = await NpmRegistry.start();
afterAll(() => registry.close());

/** One with an empty cache. */
async function worker(variables: Record<string, string> = {}) {
  for (const [name, value] of Object.entries(registry.settings)) vi.stubEnv(name, value);
  const cache = await mkdtemp(path.join(tmpdir(), 'penstock-cache-'));
  const settings = readSettings({ ...process.env, ...variables });
  const sandbox = await prepareSandbox(settings, (await preparePythonHost(settings)).command);
  const own = { ...settings, PENSTOCK_CACHE_DIR: cache };
  const environments = await NodeEnvironments.prepare(own, sandbox);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await environments.close();
    await sandbox.close();
    await rm(cache, { recursive: true });
  });
  return {
    build: (field: string) => environments.build(declaredPackages(field), { report: () => {} }),
    async install(lock: string) {
      const { args } = await environments.hostFor(hashOfLock(lock), async () => lock, 512);
      return path.join(args.at(-1)!, 'node_modules');
    },
  };
}

const printing = (text: string) => ({ data: { traceback: expect.stringContaining(text) } });

describe.runIf(process.platform === 'linux')('an npm build', () => {
  test('runs no script, on the oldest kernels too, and its lock holds another worker to the same bytes', async () => {
    const scripts = { postinstall: 'echo > script-ran' };
    await registry.publish({ name: 'scripted', version: '1.0.0', scripts }, '');
    const first = await worker({ PENSTOCK_LANDLOCK_ABI: '1' });
    const lock = await first.build('scripted');

    const files = await readdir(path.join(await first.install(lock), 'scripted'));
    expect(files).toEqual(['index.js', 'package.json']);
    expect(lock).not.toMatch(new RegExp(`127\\.0\\.0\\.1|draft|${REGISTRY_TOKEN}`));

    await registry.publish({ name: 'scripted', version: '1.0.0' }, '// swapped');
    await expect((await worker()).install(lock)).rejects.toMatchObject(printing('EINTEGRITY'));
  });

  test('names a package that the registry lacks', async () => {
    await expect((await worker()).build('absent')).rejects.toMatchObject(printing('absent@latest'));
  });

  test('cannot follow a dependency past the gateway', async () => {
    const dependencies = { direct: `http://${registry.host}/direct.tgz` };
    await registry.publish({ name: 'roaming', version: '1.0.0', dependencies }, '');
    await expect((await worker()).build('roaming')).rejects.toMatchObject(printing('Denied'));
  });
});
