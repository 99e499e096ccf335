import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';

import { preparePythonHost } from '@penstock/python-host';
import { readSettings } from '@penstock/settings';
import { callTools, INDEX_PASSWORD, type Plugin, say } from '@penstock/testing';
import { expect, test } from 'vitest';

import { environmentsIn, pipeWith, usePenstockWithIndex } from './requirements.fixture.ts';

const { penstock, index, cache } = await usePenstockWithIndex();
index.addWheel('widget', '1.0');
index.addWheel('widget', '2.0');

const widgetPipe = (requirements: string) => pipeWith(requirements, 'widget', 'widget.VERSION');
const answerOf = async ({ id }: Plugin) => (await penstock.admin.chat('Hi', { model: id })).text;
const buildsOf = (id: string) => penstock.admin.get(`/api/v1/functions/id/${id}/builds`);
const create = (id: string, content: string) =>
  penstock.admin.request('POST', '/api/v1/functions/create', { id, name: id, content });
const update = (plugin: Plugin, content: string) =>
  penstock.admin.request('POST', `${plugin.path}/update`, { content });

async function forgetEnvironments() {
  await penstock.stop();
  for (const folder of await environmentsIn(cache)) await rm(folder, { recursive: true });
  await penstock.start();
}

test('plugins that pin different versions of one package each get their own, in one turn', async () => {
  await penstock.installFilter(`"""
requirements: widget==1.0
"""
import widget
class Filter:
    def inlet(self, body):
        body["messages"][-1]["content"] = "filter " + widget.VERSION
`);
  const tool = await penstock.installTool(`"""
requirements:
  - widget >=1.5, <3
  - asyncio
"""
import requests, widget
class Tools:
    def version(self) -> str:
        return "tool " + widget.VERSION
`);
  penstock.model.script(callTools({ name: 'version', arguments: {} }), say('Done'));

  await penstock.admin.chat('Hi', { tool_ids: [tool.id] });

  const { messages } = penstock.model.requests[1]!.body;
  expect([messages[0].content, messages.at(-1).content]).toEqual(['filter 1.0', 'tool 2.0']);
  expect((await penstock.admin.get(`${tool.path}/lock`)).text).toMatch(
    /^widget==2\.0 \\\n {4}--hash=sha256:\w{64}$/m,
  );
  expect(await penstock.audit({ plugin_id: tool.id, action: 'plugin.build' })).toMatchObject([
    { outcome: 'success', detail: { requirements: ['widget>=1.5,<3'] } },
  ]);
});

test('what the base set has needs no build, declared or not', async () => {
  const modules = `aiofiles, aiohttp, bs4, cryptography, fastapi, httpx, loguru, markdown, openai, PIL,\
    pydantic_core, PyPDF2, pytz, requests, sqlalchemy, starlette, websockets, yaml`;
  const pipe = await penstock.installPipe(
    pipeWith('Requests>=2, pydantic[email]', modules, '"ok"'),
  );

  expect(await answerOf(pipe)).toBe('ok');
  expect(await buildsOf(pipe.id)).toEqual([]);
  expect(await penstock.admin.get(`${pipe.path}/lock`)).toBeNull();
});

test('one lock is one environment, and an edit of the code keeps its lock', async () => {
  index.addWheel('steady', '1.0');
  const source = (answer: string) => pipeWith('steady', 'steady', answer);
  const before = await environmentsIn(cache);
  const [first] = await Promise.all(
    [source('1'), source('2')].map((one) => penstock.installPipe(one)),
  );
  expect(await environmentsIn(cache)).toHaveLength(before.length + 1);

  index.addWheel('steady', '1.1');
  await first!.update(source('steady.VERSION'));
  expect(await answerOf(first!)).toBe('1.0');
  expect(await buildsOf(first!.id)).toHaveLength(1);

  await first!.update(pipeWith('steady>1', 'steady', 'steady.VERSION'));
  expect(await answerOf(first!)).toBe('1.1');
});

test('a build shows its progress, and the old version serves until the save returns', async () => {
  const pipe = await penstock.installPipe(widgetPipe('widget==1.0'));
  index.addWheel('slow', '1.0', { requires: ['widget>=2'] });
  const held = index.hold('slow');

  const saving = update(pipe, widgetPipe('slow'));
  await expect
    .poll(async () => (await buildsOf(pipe.id))[0])
    .toMatchObject({ status: 'running', log: 'Resolving slow\n' });
  expect(await answerOf(pipe)).toBe('1.0');
  held.open();

  const { body } = await saving;
  expect(await answerOf(pipe)).toBe('2.0');
  expect((await buildsOf(pipe.id))[0]).toMatchObject({
    status: 'succeeded',
    lock_hash: body.lock_hash,
    log: expect.stringContaining('+ slow==1.0'),
  });
  const user = await penstock.addUser();
  for (const part of ['builds', 'lock']) {
    expect((await user.request('GET', `${pipe.path}/${part}`)).status).toBe(401);
  }
});

test('a slow save does not undo a later one', async () => {
  const pipe = await penstock.installPipe(pipeWith('', 'os', '"first"'));
  index.addWheel('late', '1.0');
  const held = index.hold('late');
  const slow = update(pipe, pipeWith('late', 'late', '"slow"'));
  await held.reached;

  await pipe.update(pipeWith('', 'os', '"quick"'));
  held.open();

  expect((await slow).status).toBe(409);
  expect(await answerOf(pipe)).toBe('quick');
});

test('a failed build says why, and leaves the previous version serving', async () => {
  const pipe = await penstock.installPipe(widgetPipe('widget==1.0'));
  index.addSource('broken', '1.0', 'raise SystemExit("No compiler for \\0 this")');
  const failures = {
    'widget==3': 'no version of widget==3',
    absent: 'absent was not found',
    broken: 'No compiler for',
    'widget --index-url http://127.0.0.1/': 'is a URL or a path',
  };

  for (const [requirements, reason] of Object.entries(failures)) {
    const { status, body } = await update(pipe, widgetPipe(requirements));
    expect([status, body.detail.replace(/\s+/g, ' ')]).toEqual([
      400,
      expect.stringContaining(reason),
    ]);
  }

  expect(await answerOf(pipe)).toBe('1.0');
  const builds = await buildsOf(pipe.id);
  expect(builds).toMatchObject([
    { status: 'failed', error: expect.stringContaining('cannot be'), requirements: ['broken'] },
    { status: 'failed' },
    { status: 'failed' },
    { status: 'succeeded' },
  ]);
  expect(JSON.stringify([builds, await penstock.audit(), penstock.logs()])).not.toContain(
    INDEX_PASSWORD,
  );
});

test("a plugin may pin a base package, within what the host's own needs allow", async () => {
  const { PENSTOCK_PYTHON } = process.env;
  const { command } = await preparePythonHost(
    readSettings({ PENSTOCK_CACHE_DIR: cache, PENSTOCK_PYTHON }),
  );
  const lib = path.join(command, '..', '..', 'lib');
  await index.mirror(path.join(lib, (await readdir(lib))[0]!, 'site-packages'));
  index.addWheel('pytz', '1.0');
  index.addWheel('pydantic', '1.10');
  index.addWheel('client', '1.0', { requires: ['requests', 'pytz<2'] });
  const source = (requirements: string) => pipeWith(requirements, 'pytz, requests', 'pytz.VERSION');

  const [pinned, plain] = [
    await penstock.installPipe(source('client')),
    await penstock.installPipe(source('')),
  ];

  expect(await answerOf(pinned)).toBe('1.0');
  expect(await answerOf(plain)).toMatch(/^20\d\d\./);
  const { status, body } = await update(pinned, source('pydantic<2'));
  expect([status, body.detail]).toEqual([400, expect.stringMatching(/pydantic>=2\.4/)]);
});

test('a worker that lacks an environment installs the very bytes of its lock, or nothing', async () => {
  for (const name of ['kept', 'swapped']) index.addWheel(name, '1.0');
  const [kept, swapped] = [
    await penstock.installPipe(pipeWith('kept', 'kept', 'kept.VERSION')),
    await penstock.installPipe(pipeWith('swapped', 'swapped', 'swapped.VERSION')),
  ];
  index.addWheel('kept', '2.0');
  index.addWheel('swapped', '1.0', { code: 'VERSION = "forged"' });
  await forgetEnvironments();

  const held = index.hold('kept');
  const impatient = penstock.admin.begin('Hi', { model: kept.id });
  await held.reached;
  impatient.hangUp();
  await expect
    .poll(() => penstock.lastTurn())
    .not.toContainEqual(expect.stringMatching(/started$/));
  held.open();

  expect(await answerOf(kept)).toBe('1.0');
  await expect(answerOf(swapped)).rejects.toMatchObject({ status: 502, code: 'build_failed' });
  expect(penstock.logs()).toContain('Hash mismatch');
  expect(await environmentsIn(cache)).toHaveLength(1);
});

test.runIf(penstock.topology === 'cluster').each(['tool-runner', 'jobs', 'redis'] as const)(
  'a save ends with an error when %s is lost, and works once it is back',
  async (part) => {
    const name = part.replace('-', '');
    index.addWheel(name, '1.0');
    const held = index.hold(name);
    if (part === 'redis') await penstock.kill(part);
    const saving = create(name, pipeWith(name, name, '1'));
    if (part !== 'redis') await held.reached.then(() => penstock.kill(part));

    expect((await saving).status).toBe(part === 'tool-runner' ? 502 : 503);
    expect(await buildsOf(name)).toMatchObject([{ status: 'failed' }]);

    held.open();
    await penstock.start();
    await expect.poll(async () => (await create(name, pipeWith(name, name, '1'))).status).toBe(200);
  },
);
