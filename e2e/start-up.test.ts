import { readdir } from 'node:fs/promises';

import { openPostgres } from '@penstock/db';
import { freePort, serviceDaemon } from '@penstock/local-cluster';
import { shippedPath } from '@penstock/settings';
import { ADMIN, Client, ScriptedModel, usePenstock } from '@penstock/testing';
import { expect, inject, onTestFinished, test } from 'vitest';

// Nothing is configured, and in a cluster both replicas make the first start at once. The tests
// follow that one installation, in order.
const penstock = usePenstock({
  replicas: 2,
  settings: {
    PENSTOCK_ADMIN_EMAIL: '',
    PENSTOCK_ADMIN_PASSWORD: '',
    OPENAI_API_BASE_URL: '',
    OPENAI_API_KEY: '',
  },
});
const isCluster = penstock.topology === 'cluster';

/** One more process on the same data, with settings of its own. */
async function startAnother(settings: Record<string, string>) {
  const { PATH, HOME, PENSTOCK_CACHE_DIR, PENSTOCK_PYTHON } = process.env;
  const PORT = String(await freePort());
  const own = {
    PORT,
    PENSTOCK_DATA_DIR: penstock.dataDir,
    DATABASE_URL: penstock.deployment.databaseUrl,
  };
  const env = { PATH, HOME, PENSTOCK_CACHE_DIR, PENSTOCK_PYTHON, ...own, ...settings };
  const daemon = serviceDaemon('all', { entry: inject('build').entry, env });
  onTestFinished(() => daemon.stop());
  await daemon.start();
  return { daemon, admin: new Client([`http://127.0.0.1:${PORT}`], penstock.admin) };
}

test('the printed link makes the first administrator, once', async () => {
  const link = new URL(/http:\S+\/setup\?token=[\w.-]+/.exec(penstock.logs())![0]);
  const signUp = (replica: number, token: string | null) =>
    penstock.anonymous
      .on(replica)
      .request('POST', '/api/v1/auths/signup', { ...ADMIN, name: 'First', setup_token: token });

  expect((await signUp(0, 'v1.guess')).status).toBe(403);
  const tries = await Promise.all([0, 1].map((at) => signUp(at, link.searchParams.get('token'))));

  expect(new Set(tries.map(({ status }) => status))).toEqual(new Set([200, 403]));
  penstock.admin = await penstock.signIn(ADMIN);
  expect(await penstock.admin.get('/api/v1/users/')).toMatchObject({ users: [{ role: 'admin' }] });
});

test('a model answers with nothing configured', async () => {
  const { data } = await penstock.admin.on(1).openai.models.list();

  expect(data.map(({ id }) => id)).toEqual(['welcome']);
  expect((await penstock.admin.chat('Hi', { model: 'welcome' })).text).toContain('Hello, First.');
  expect(await penstock.audit({ action: 'plugin.create' })).toHaveLength(2);
});

test.each([
  ['PORT', 'eighty'],
  ['PENSTOCK_MAX_TOOL_ROUNDS', '0'],
  ['DATABASE_URL', 'mysql://127.0.0.1/penstock'],
])('a bad %s stops start-up with its name', async (name, value) => {
  await expect(startAnother({ [name]: value })).rejects.toThrow(name);
});

test.runIf(!isCluster)('a second process cannot open the embedded database', async () => {
  await expect(startAnother({})).rejects.toThrow('in use by another Penstock process');
  expect((await penstock.anonymous.request('GET', '/ready')).status).toBe(200);
});

test.runIf(isCluster)('replicas that race apply each migration once', async () => {
  await penstock.sql('CREATE DATABASE raced');
  const url = Object.assign(new URL(penstock.deployment.databaseUrl!), { pathname: 'raced' });

  const databases = await Promise.all([1, 2, 3, 4].map(() => openPostgres(url.href)));

  const applied = await databases[0]!.query({ name: 'applied', text: 'TABLE _migrations' }, []);
  await Promise.all(databases.map((database) => database.close()));
  expect(applied).toHaveLength((await readdir(shippedPath('prisma', 'migrations'))).length);
});

test('a key that is not the one the secrets were sealed with stops start-up', async () => {
  if (!isCluster) await penstock.stop();
  const start = startAnother({ PENSTOCK_SECRET_KEY: 'x'.repeat(32) });
  await expect(start).rejects.toThrow('encrypted with another key');
});

test("a restart keeps an administrator's edits, but takes up a changed environment", async () => {
  const provider = await ScriptedModel.start();
  onTestFinished(() => provider.close());
  await penstock.admin.delete('/api/v1/functions/id/welcome/delete');
  await penstock.admin.delete('/api/v1/functions/id/redaction/delete');
  if (!isCluster) await penstock.stop();
  const environment = { OPENAI_API_BASE_URL: `${provider.url}/`, OPENAI_API_KEY: 'first' };

  const first = await startAnother(environment);
  const edit = { OPENAI_API_BASE_URLS: [provider.url], OPENAI_API_KEYS: ['edited'] };
  await first.admin.post('/openai/config/update', edit);
  await first.daemon.stop();

  const same = await startAnother(environment);
  await same.admin.chat('Hi');
  await same.daemon.stop();

  const changed = await startAnother({ ...environment, OPENAI_API_KEY: 'rotated' });
  await changed.admin.chat('Hi');

  const keys = provider.requests.map(({ headers }) => headers.authorization);
  expect(keys).toEqual(['Bearer edited', 'Bearer rotated']);
  expect(await changed.admin.get('/api/v1/functions/')).toEqual([]);
  await changed.daemon.stop();
}, 120_000);
