import { mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';

import { hashOfLock } from '@penstock/requirements';
import { prepareSandbox } from '@penstock/sandbox';
import { readSettings } from '@penstock/settings';
import { PackageIndex, scratchCache } from '@penstock/testing/standalone';
import { execa } from 'execa';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';

import { PythonEnvironments, preparePythonHost } from '../src/index.ts';

const [index, cache] = await Promise.all([PackageIndex.start(), scratchCache()]);
afterAll(async () => {
  index.close();
  await rm(cache, { recursive: true });
});

async function worker(variables: Record<string, string> = {}) {
  const all = { ...index.settings, PENSTOCK_CACHE_DIR: cache, ...variables };
  for (const [name, value] of Object.entries(all)) vi.stubEnv(name, value);
  const settings = readSettings(process.env);
  const sandbox = await prepareSandbox(settings, (await preparePythonHost(settings)).command);
  const environments = await PythonEnvironments.prepare(settings, sandbox);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await environments.close();
    await sandbox.close();
  });

  const build = (requirement: string, signal?: AbortSignal) =>
    environments.build([requirement], { report: () => {}, signal });
  /** Builds a package, and prints one of its names from within the new environment. */
  const valueOf = async (name: string, attribute: string) => {
    const lock = (await build(name))!;
    const { command } = await environments.hostFor(hashOfLock(lock), async () => lock);
    return (await execa(command, ['-I', '-c', `import ${name}; print(${name}.${attribute})`]))
      .stdout;
  };
  return { environments, build, valueOf };
}

describe.runIf(process.platform === 'linux')('a build', () => {
  test('works on the oldest kernels', async () => {
    index.addSource('vintage', '1.0', 'RESULT = "built"');
    const { valueOf } = await worker({ PENSTOCK_LANDLOCK_ABI: '1' });
    expect(await valueOf('vintage', 'RESULT')).toBe('built');
  });

  test('takes wheels from a folder, with no index at all', async () => {
    index.addWheel('offline', '1.0');
    const [folder, file] = [path.join(cache, 'wheels'), 'offline-1.0-py3-none-any.whl'];
    await mkdir(folder);
    await writeFile(path.join(folder, file), index.files.get(file)!);
    const { valueOf } = await worker({ PIP_NO_INDEX: '1', PIP_FIND_LINKS: folder });
    expect(await valueOf('offline', 'VERSION')).toBe('1.0');
    expect(index.downloads).not.toContain(file);
  });

  test('needs no lock for a package that is meant for another platform', async () => {
    expect(await (await worker()).build('absent; sys_platform == "win32"')).toBeNull();
  });

  test.each([
    ['PENSTOCK_BUILD_TIMEOUT_SECONDS', '1', ''],
    ['PENSTOCK_BUILD_DISK_MB', '4', 'for name in "abc": open(name, "w").write("x" * (3 << 20))'],
  ])('is stopped at %s', async (setting, value, script) => {
    index.addSource('endless', '1.0', `${script}\nimport time\ntime.sleep(600)`);
    const { build } = await worker({ [setting]: value });
    await expect(build('endless')).rejects.toThrow(setting);
  });

  test('stops when it is no longer wanted', async () => {
    const [held, stop] = [index.hold('unwanted'), new AbortController()];
    const building = (await worker()).build('unwanted', stop.signal);
    await held.reached;
    stop.abort(new Error('Not wanted.'));
    await expect(building).rejects.toThrow('Not wanted.');
  });

  test('runs no script where the operator allows only wheels', async () => {
    index.addSource('scripted', '1.0', 'RESULT = 1');
    const { build } = await worker({ PIP_ONLY_BINARY: ':all:' });
    await expect(build('scripted')).rejects.toMatchObject({
      data: { traceback: expect.stringContaining('no usable wheels') },
    });
  });

  test('is refused a lock that does not match its hash', async () => {
    const { environments } = await worker();
    const installing = environments.hostFor(hashOfLock('one'), async () => 'another');
    await expect(installing).rejects.toThrow('does not match');
  });
});
