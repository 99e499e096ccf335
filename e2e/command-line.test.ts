import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { Daemon, freePort } from '@penstock/local-cluster';
import { ADMIN, Client } from '@penstock/testing';
import { execaNode } from 'execa';
import { expect, inject, onTestFinished, test } from 'vitest';

const { entry } = inject('build');
const { PATH, HOME, PENSTOCK_CACHE_DIR, PENSTOCK_PYTHON } = process.env;
const machine = { PATH, HOME, PENSTOCK_CACHE_DIR, PENSTOCK_PYTHON };
const absent = path.join(tmpdir(), `penstock-absent-${process.pid}`);

test.each([
  { args: ['serve'], env: { PORT: 'eighty' }, names: 'PORT' },
  { args: ['cluster'], env: { PENSTOCK_MAX_TOOL_ROUNDS: '0' }, names: 'PENSTOCK_MAX_TOOL_ROUNDS' },
  { args: ['serve', 'api'], env: {}, names: 'DATABASE_URL, NATS_URL and REDIS_URL' },
  { args: ['serve', 'worker'], env: {}, names: 'filter-worker, tool-runner, pipe-worker' },
  { args: ['audit', 'verify'], env: { PENSTOCK_DATA_DIR: absent }, names: 'holds no embedded' },
])('penstock $args refuses to start, and names $names', async ({ args, env, names }) => {
  const options = { env: { ...machine, ...env }, extendEnv: false, reject: false };
  const { exitCode, stderr } = await execaNode(entry, args, options);

  expect(exitCode).toBe(1);
  expect(stderr).toContain(names);
  expect(stderr).not.toContain('file://');
});

test.runIf(inject('topology') === 'cluster')(
  'penstock cluster keeps credentials from workers, replaces one that dies, and leaves nothing running',
  async () => {
    const { cluster, url, pidOf } = await startCluster();
    const session = await new Client([url]).post('/api/v1/auths/signin', ADMIN);
    const admin = new Client([url], session);
    const ask = async () => (await admin.chat('Hello', { model: 'welcome' })).text;
    await expect.poll(ask).toContain('Penstock is running');

    const worker = pidOf('pipe-worker');
    const environment = await readFile(`/proc/${worker}/environ`, 'utf8');
    expect(environment).toContain('NATS_URL=');
    expect(environment).not.toMatch(/DATABASE_URL|REDIS_URL|PENSTOCK_ADMIN/);

    process.kill(worker, 'SIGKILL');
    await expect.poll(() => pidOf('pipe-worker')).not.toBe(worker);
    await expect.poll(ask).toContain('Penstock is running');

    const children = await readFile(`/proc/${cluster.pid}/task/${cluster.pid}/children`, 'utf8');
    const pids = children.trim().split(' ').map(Number);
    expect(pids).toHaveLength(8);
    await cluster.stop();
    expect(await cluster.exited).toBe(0);
    for (const pid of pids) expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  },
);

async function startCluster() {
  const dataDir = await mkdtemp(path.join(tmpdir(), 'penstock-'));
  const port = await freePort();
  const env = {
    ...machine,
    PORT: String(port),
    PENSTOCK_DATA_DIR: dataDir,
    PENSTOCK_ADMIN_EMAIL: ADMIN.email,
    PENSTOCK_ADMIN_PASSWORD: ADMIN.password,
  };
  const cluster = new Daemon({
    name: 'cluster',
    command: process.execPath,
    args: [entry, 'cluster'],
    ready: /Listening on/,
    options: { env },
  });
  onTestFinished(async () => {
    await cluster.stop();
    await rm(dataDir, { recursive: true });
  });

  const lines = [];
  cluster.on('line', (line) => lines.push(line));
  await cluster.start();
  const pidOf = (service) =>
    JSON.parse(
      lines.findLast((line) => line.includes(`"service":"${service}"`) && line.includes('"ready"')),
    ).pid;
  return { cluster, url: `http://127.0.0.1:${port}`, pidOf };
}
