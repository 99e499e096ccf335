import { mkdir, mkdtemp, readdir, rm, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { expect, onTestFinished, test } from 'vitest';

import { EnvironmentCache } from './environment-cache.ts';

async function newCache() {
  const root = await mkdtemp(path.join(tmpdir(), 'penstock-cache-'));
  onTestFinished(() => rm(root, { recursive: true }));
  return { root, cache: new EnvironmentCache(root) };
}

test('of two workers that install one lock, the first is kept whole', async () => {
  const { root, cache } = await newCache();
  await cache.add('lock', async (slow) => {
    await writeFile(path.join(slow, 'second'), '');
    await new EnvironmentCache(root).add('lock', (quick) =>
      writeFile(path.join(quick, 'first'), ''),
    );
  });
  expect(await readdir(root, { recursive: true })).toEqual(['lock', 'lock/first']);
});

test('tidying removes only what nobody has used for a long time', async () => {
  const { root, cache } = await newCache();
  const ages = { forgotten: 31, recent: 29, running: 31, 'draft-abandoned': 3, 'draft-busy': 0 };
  for (const name of Object.keys(ages)) await mkdir(path.join(root, name));
  await cache.claim('running');
  for (const [name, days] of Object.entries(ages)) {
    const time = Date.now() / 1000 - days * 86_400;
    await utimes(path.join(root, name), time, time);
  }

  await cache.tidy();

  expect((await readdir(root)).toSorted()).toEqual(['draft-busy', 'recent', 'running']);
});
