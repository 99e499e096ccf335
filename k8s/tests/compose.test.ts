import { cp, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { findProgram } from '@penstock/local-cluster';
import { shippedPath } from '@penstock/settings';
import type { Loose } from '@penstock/testing/standalone';
import { execa, execaNode } from 'execa';
import { expect, onTestFinished, test } from 'vitest';

test('Compose needs generated passwords, which NATS takes, and keeps workers from the storage', async () => {
  const cwd = await mkdtemp(path.join(tmpdir(), 'penstock-compose-'));
  onTestFinished(() => rm(cwd, { recursive: true }));
  for (const name of ['docker-compose.yml', 'deploy']) {
    await cp(shippedPath(name), path.join(cwd, name), { recursive: true });
  }
  const config = () =>
    execa('docker-compose', ['--profile=gpu', 'config', '--format=json'], { cwd });
  await expect(config()).rejects.toThrow('is missing a value');

  await execa('deploy/make-env.sh', { cwd });
  const { services } = JSON.parse((await config()).stdout);

  const having = (has: (service: Loose) => boolean) =>
    Object.keys(services).filter((name) => has(services[name]));
  expect(having(({ networks }) => 'storage' in networks)).toEqual([
    'api',
    'jobs',
    'postgres',
    'redis',
  ]);
  expect(having(({ environment }) => 'DATABASE_URL' in environment)).toEqual(['api', 'jobs']);
  const checking = ['-t', '-c', 'deploy/nats/nats.conf'];
  const { all } = await execa(findProgram('nats-server'), checking, {
    cwd,
    env: services.nats.environment,
    all: true,
  });
  expect(all).toContain('is valid');
  await expect(execa('deploy/make-env.sh', { cwd })).rejects.toThrow('.env');
});

test("the shipped NATS users have this release's permissions", async () => {
  const pools = ['filter-worker.gpu', 'tool-runner.gpu', 'pipe-worker.gpu'];
  const { stdout } = await execaNode(shippedPath('dist', 'cli', 'main.js'), [
    'nats-config',
    ...pools,
  ]);

  expect(await readFile(shippedPath('deploy', 'nats', 'users.conf'), 'utf8')).toBe(`${stdout}\n`);
});
