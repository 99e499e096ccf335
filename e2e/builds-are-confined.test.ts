import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';

import { INDEX_PASSWORD } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

import { environmentsIn, pipeWith, usePenstockWithIndex } from './requirements.fixture.ts';

const { penstock, index, cache } = await usePenstockWithIndex({ PENSTOCK_BUILD_MEMORY_MB: '300' });

const create = (id: string) =>
  penstock.admin.request('POST', '/api/v1/functions/create', {
    id,
    name: id,
    content: pipeWith(id, id, '1'),
  });

/** Builds a package from source, and gives what its build script left in `RESULT`. */
async function resultOfBuild(name: string, script: string) {
  index.addSource(name, '1.0', script);
  const pipe = await penstock.installPipe(
    pipeWith(name, `json, ${name}`, `json.dumps(${name}.RESULT)`),
  );
  return { pipe, result: JSON.parse((await penstock.admin.chat('Hi', { model: pipe.id })).text) };
}

describe.runIf(process.platform === 'linux')('a build script', () => {
  test("reaches no other host, no file of the worker's and no other environment", async () => {
    index.addWheel('neighbour', '1.0');
    await penstock.installPipe(pipeWith('neighbour', 'neighbour', '1'));
    const [neighbour] = await environmentsIn(cache);
    const [secret, planted] = [
      path.join(penstock.dataDir, 'dummy'),
      path.join(neighbour!, 'planted'),
    ];
    await writeFile(secret, 'A dummy secret');

    const { pipe, result } = await resultOfBuild(
      'curious',
      `import os, socket
def works(action):
    try:
        return bool(action())
    except OSError:
        return False
def connect(address):
    return socket.create_connection(tuple(address.split(":")), 5)
RESULT = {
    "writes its own folder": works(lambda: open("own", "w")),
    "reads the worker's files": works(lambda: open("${secret}")),
    "writes another environment": works(lambda: open("${planted}", "w")),
    "writes the cache": works(lambda: open("${path.dirname(neighbour!)}/planted", "w")),
    "reaches another host": works(lambda: connect("${penstock.witness.host}")),
    "goes round the gateway": works(lambda: connect("${index.host}")),
}`,
    );

    expect(Object.keys(result).filter((attempt) => result[attempt])).toEqual([
      'writes its own folder',
    ]);
    expect(existsSync(planted)).toBe(false);
    const [build] = await penstock.admin.get(`${pipe.path}/builds`);
    expect(build.log).toContain(`Denied ${penstock.witness.host}`);
  });

  test("is not told the index's password, and leaves no cache for the next", async () => {
    const { result } = await resultOfBuild('nosy', 'import os\nRESULT = dict(os.environ)');
    expect(result).toHaveProperty('PATH');
    expect(JSON.stringify(result)).not.toContain(INDEX_PASSWORD);
    expect(result.UV_CACHE_DIR).toContain(cache);
    expect(existsSync(result.UV_CACHE_DIR)).toBe(false);
  });

  test('is stopped at the memory limit, and the next build works', async () => {
    index.addSource(
      'greedy',
      '1.0',
      `import mmap, time
held = mmap.mmap(-1, 400 << 20)
for page in range(0, len(held), 4096): held[page] = 1
time.sleep(30)`,
    );
    const { status, body } = await create('greedy');
    expect([status, body.detail]).toEqual([
      400,
      expect.stringContaining('PENSTOCK_BUILD_MEMORY_MB'),
    ]);
    expect((await resultOfBuild('modest', 'RESULT = 1')).result).toBe(1);
  });
});
