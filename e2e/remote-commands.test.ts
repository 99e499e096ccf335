import { mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { ADMIN, callTools, cut, MODEL, say, usePenstock } from '@penstock/testing';
import { execaNode } from 'execa';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';

const penstock = usePenstock();
const home = await mkdtemp(path.join(tmpdir(), 'penstock-home-'));
afterAll(() => rm(home, { recursive: true }));

const CRM = `"""
title: Customers
"""
from pydantic import BaseModel
class Tools:
    class Valves(BaseModel):
        api_key: str = ""
        region: str = "eu"
    def __init__(self): self.valves = self.Valves()
    async def look_up(self, __event_call__):
        print("looking")
        sure = await __event_call__({"type": "confirmation", "data": {"title": "Sure?"}})
        return f"{sure} {self.valves.region} {len(self.valves.api_key)}"
`;

function run(args: string[], { input = '', env = {} } = {}) {
  const options = { cwd: home, input, reject: false, env: { XDG_CONFIG_HOME: home, ...env } };
  return execaNode(inject('build').entry, args, options);
}
const json = async (args: string[], options = {}) =>
  JSON.parse((await run([...args, '--json'], options)).stdout);
const folderWith = async (files: Record<string, string>) => {
  const folder = await mkdtemp(path.join(home, 'plugins-'));
  for (const [name, text] of Object.entries(files)) await writeFile(path.join(folder, name), text);
  return folder;
};

beforeAll(async () => {
  await run(['login', penstock.admin.url, '--email', ADMIN.email], {
    input: `${ADMIN.password}\r\n`,
  });
});

test('the saved token is private, and goes to no other server', async () => {
  expect((await stat(path.join(home, 'penstock', 'login.json'))).mode & 0o077).toBe(0);
  expect(
    await run(['plugin', 'list'], { env: { PENSTOCK_URL: penstock.model.url } }),
  ).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('PENSTOCK_TOKEN'),
  });
});

test('chat prints the answer without control codes, and fails on a cut one', async () => {
  penstock.model.script(say('\u001b[2JHel', 'lo'), say('Hel', cut));

  expect(await run(['chat', 'Hi', 'there'])).toMatchObject({ exitCode: 0, stdout: '[2JHello' });
  expect(await run(['chat', '-m', MODEL], { input: 'Hi' })).toMatchObject({
    exitCode: 1,
    stdout: 'Hel',
  });
});

test('apply makes the server match a folder, and again changes nothing', async () => {
  const setup =
    '\uFEFFread: everyone\r\nvalves:\r\n  api_key: ${KEY}\r\npolicy: {timeout_seconds: 30}\r\n';
  const folder = await folderWith({ 'CRM.py': CRM, 'crm.YAML': setup });
  const apply = (...flags: string[]) =>
    json(['apply', folder, ...flags], { env: { KEY: 'twelve chars' } });
  const crm = '/api/v1/tools/id/crm';
  penstock.defer(() => penstock.admin.delete(`${crm}/delete`));

  expect((await run(['apply', folder])).stderr).toContain('KEY is not set');
  expect(await apply()).toEqual([
    { id: 'crm', changes: ['create', 'policy.timeout_seconds', 'valves.api_key', 'sharing'] },
  ]);
  expect(await apply()).toEqual([{ id: 'crm', changes: [] }]);

  await penstock.admin.post(`${crm}/policy`, { egress: ['public'] });
  await penstock.admin.post(`${crm}/valves/update`, { region: 'us' });
  const stray = await penstock.installTool('class Tools: pass');
  const drift = [
    { id: 'crm', changes: ['policy.egress', 'valves.region'] },
    { id: stray.id, changes: ['delete'] },
  ];
  expect(await apply('--prune', '--dry-run')).toEqual(drift);
  expect(await apply('--prune')).toEqual(drift);

  expect(await penstock.admin.get(`${crm}/policy`)).toMatchObject({
    egress: [],
    timeout_seconds: 30,
  });
  penstock.model.script(callTools({ name: 'look_up' }));
  expect(await json(['chat', '-m', MODEL, '-t', 'crm', 'Hi'])).toMatchObject({
    content: 'False eu 12',
  });
  expect(await json(['audit', 'tail', '-n', '1', '--action', 'tool.run'])).toMatchObject({
    plugin_id: 'crm',
  });
  await expect
    .poll(async () => (await run(['plugin', 'logs', 'tools/crm'])).stdout)
    .toContain('looking');
});

test('a reader may leave early, and Ctrl-C is how following ends', async () => {
  const unread = run(['audit', 'tail', '--follow']);
  unread.stdout.destroy();
  const followed = run(['audit', 'tail', '--follow']);
  followed.stdout.once('data', () => followed.kill('SIGINT'));

  const quiet = { exitCode: 0, stderr: '' };
  expect(await Promise.all([unread, followed])).toMatchObject([quiet, quiet]);
});

test('push saves what loads and names what does not, and pull keeps local edits', async () => {
  const folder = await folderWith({ 'broken.py': 'class Tools(', 'sales.py': CRM });
  penstock.defer(() => penstock.admin.delete('/api/v1/tools/id/sales/delete'));

  const pushed = await run(['plugin', 'push', folder]);
  await writeFile(path.join(folder, 'sales.py'), 'edited');

  expect(pushed).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/failed +broken[^]+live +sales/),
  });
  expect((await run(['plugin', 'list'])).stdout).toMatch(/sales +tool +on +\w{12} +Customers/);
  expect((await run(['plugin', 'pull', 'sales', '--to', folder])).stderr).toContain('--force');
  await run(['plugin', 'pull', 'sales']);
  expect(await readFile(path.join(home, 'sales.py'), 'utf8')).toBe(CRM);
});

test('doctor passes a sound server, and fails a machine with no sandbox', async () => {
  expect(await json(['audit', 'verify', '--server'])).toMatchObject({ ok: true, first: 1 });
  expect(await run(['doctor', '--server'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('tool-runner.default'),
  });
  expect(await json(['doctor'], { env: { PENSTOCK_SANDBOX: 'off' } })).toMatchObject([
    { check: 'python', ok: true },
    { check: 'sandbox', ok: false },
  ]);
});
