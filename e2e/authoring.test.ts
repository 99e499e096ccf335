import { mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { prepareEnvironment } from '@penstock/python-host';
import { readSettings, shippedPath } from '@penstock/settings';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';

const GUIDES = ['plugins.md', 'authoring.md'];
const FILE = /^```\w+ title="(.+)"\n([^]*?)^```$/gm;
const SESSION = /^```console\n([^]*?)^```$/gm;

const guides = await Promise.all(GUIDES.map((name) => readFile(shippedPath('docs', name), 'utf8')));
const guide = guides.join('\n');

let folder: string;

async function write(name: string, content: string | Buffer) {
  await mkdir(path.dirname(path.join(folder, name)), { recursive: true });
  await writeFile(path.join(folder, name), content, { mode: 0o755 });
}

function shell(command: string, env = {}) {
  const bin = path.join(folder, 'bin');
  const own = { PATH: `${bin}:${process.env.PATH}`, PENSTOCK_COMMAND: path.join(bin, 'penstock') };
  return execa(command, { shell: true, cwd: folder, env: { ...own, ...env }, reject: false });
}

// No server takes part, so one topology is enough.
describe.runIf(inject('topology') === 'embedded')('an author, in a folder of their own', () => {
  beforeAll(async () => {
    folder = await mkdtemp(path.join(tmpdir(), 'penstock-author-'));
    await write(
      'bin/penstock',
      `#!/bin/sh\nexec "${process.execPath}" "${inject('build').entry}" "$@"\n`,
    );
    for (const [, name, content] of guide.matchAll(FILE)) await write(name!, content!);
  });
  afterAll(() => rm(folder, { recursive: true }));

  const steps = [...guide.matchAll(SESSION)].flatMap(([, text]) => text!.split(/^\$ /m).slice(1));
  test.each(steps.map((step) => step.split(/\n([^]*)/)))(
    'follows the guide: %s',
    async (command, shown) => {
      const { stdout, exitCode } = await shell(`${command} 2>&1`);

      expect({ stdout, exitCode }).toEqual({ stdout: shown!.trimEnd(), exitCode: 0 });
    },
  );

  test("passes the guide's tests under pytest and Vitest", async () => {
    const checks = await prepareEnvironment(readSettings(process.env), 'checks');
    await mkdir(path.join(folder, 'node_modules'));
    await symlink(shippedPath(), path.join(folder, 'node_modules', 'penstock'));
    const PYTHONPATH = shippedPath('libs', 'plugin-testing', 'python');

    const runs = await Promise.all([
      shell(`"${checks.program('python')}" -m pytest -p pytest_penstock test_greeter.py`, {
        PYTHONPATH,
      }),
      shell(`"${shippedPath('node_modules', '.bin', 'vitest')}" run mask.test.ts`),
    ]);

    const passed = { exitCode: 0, stdout: expect.stringContaining('1 passed') };
    expect(runs).toMatchObject([passed, passed]);
  });

  test('reaches a host only with --allow, answers questions, and sees no secret in an error', async () => {
    const service = createServer((_, response) => response.end('pong'));
    await new Promise<void>((resolve) => service.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void service.close());
    const address = `127.0.0.1:${(service.address() as AddressInfo).port}`;
    await write(
      'ping.py',
      `
from urllib.request import urlopen
from pydantic import BaseModel

class Tools:
    class Valves(BaseModel):
        api_key: str = ""

    async def ping(self, __event_call__):
        text = urlopen("http://${address}").read().decode()
        raise ValueError(text, await __event_call__({"type": "input"}), self.valves.api_key)
`,
    );
    const command = `penstock plugin run ping.py --answer 7 --valves '{"api_key": "hush-hush"}' --json`;

    const [denied, allowed] = await Promise.all([
      shell(command),
      shell(`${command} --allow ${address}`),
    ]);

    expect(denied.stderr).toContain(`was denied: add --allow ${address}`);
    expect(allowed.exitCode).toBe(1);
    expect(JSON.parse(allowed.stdout)).toMatchObject({
      events: [{ type: 'input' }],
      error: expect.stringMatching(/^Line 11: ValueError: \('pong', 7, /),
    });
    expect(allowed.stdout + allowed.stderr).not.toContain('hush-hush');
  });

  test('checks sources and export files as people save them, and fails if any does not load', async () => {
    const source = '# A note\n\n"""\nRequirements:\n- httpx\n"""\nclass Filter: ...\n';
    const windows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    const exported = [
      { function: { id: 'one', content: windows(source) } },
      { id: 'two', content: 'class Tools: ...' },
      {},
    ];
    await write('saved/My Filter.PY', windows(source));
    await write('saved/broken.py', 'class Pipe:\n    x = 1 / 0\n');
    await write('saved/export.json', windows(JSON.stringify(exported, null, 2)));
    await write('saved/package.json', '{}');
    await write('saved/wide.py', Buffer.from(windows(source), 'utf16le'));

    const { stdout, exitCode } = await shell('penstock plugin check saved missing.py --json');

    const findings = [{ line: 5, category: 'requirement' }];
    const failed = (text: string) => ({ ok: false, error: expect.stringContaining(text) });
    expect(exitCode).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject([
      { path: 'saved/My Filter.PY', kind: 'filter', ok: true, error: null, findings },
      { path: 'saved/broken.py', kind: 'pipe', ...failed('Line 2: ZeroDivisionError') },
      { path: 'saved/export.json', id: 'one', kind: 'filter', ok: true, findings },
      { path: 'saved/export.json', id: 'two', kind: 'tool', ok: true },
      { path: 'saved/export.json', ...failed('Entry 3 is no plugin') },
      { path: 'saved/wide.py', ...failed('utf-8') },
      { path: 'missing.py', ...failed('no such file') },
    ]);
  });

  test('starts from templates that load with no findings, and never loses a file to one', async () => {
    const templates = shippedPath('apps', 'cli', 'templates');

    const [check, again] = await Promise.all([
      shell(`penstock plugin check "${templates}" --json`),
      shell('penstock plugin new dice.py'),
    ]);

    const kinds = (await readdir(templates)).map((name) => path.parse(name).name);
    expect(JSON.parse(check.stdout)).toMatchObject(
      kinds.map((kind) => ({ kind, ok: true, findings: [] })),
    );
    expect(again).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('already exists') });
  });
});
