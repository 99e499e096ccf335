import { spawn } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { text } from 'node:stream/consumers';

import { shippedPath } from '@penstock/settings';
import { build } from 'rolldown';
import { describe, expect, onTestFinished, test } from 'vitest';

import {
  Bench,
  firstLine,
  interpreter,
  isRunning,
  LINUX,
  scratch,
  useBench,
} from './sandbox.fixture.ts';

/** Leaves a daemon behind, in the classic way, and prints its number and its own parent's. */
const DAEMON = `
import os, sys, time
supervisor = os.getppid()
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        os.setpgid(0, 0)
        os.write(1, f"{os.getpid()} {supervisor} {os.environ['TMPDIR']}".encode())
        time.sleep(60)
    os._exit(0)
sys.stdin.read()`;

async function daemonOf(child: Parameters<typeof firstLine>[0]) {
  const [daemon, supervisor, temporary] = (await firstLine(child)).split(' ');
  expect(isRunning(Number(daemon))).toBe(true);
  return { daemon: Number(daemon), supervisor: Number(supervisor), temporary: temporary! };
}

describe.runIf(LINUX)('a daemon that a sandbox leaves behind', () => {
  const bench = useBench();

  test('ends with kill()', async () => {
    const child = bench().start(DAEMON);
    const { daemon } = await daemonOf(child);
    child.kill();
    expect(await child.exited).toEqual({ code: null, signal: 'SIGKILL' });
    expect(isRunning(daemon)).toBe(false);
  });

  test('ends with the command', async () => {
    const child = bench().start(DAEMON);
    const { daemon } = await daemonOf(child);
    child.stdin.end();
    expect(await child.exited).toEqual({ code: 0, signal: null });
    expect(isRunning(daemon)).toBe(false);
  });

  test('ends with close()', async () => {
    const own = await Bench.open();
    const child = own.start(DAEMON);
    const { daemon, temporary } = await daemonOf(child);
    await own.sandbox.close();
    expect([isRunning(daemon), existsSync(temporary)]).toEqual([false, false]);
    expect(await child.exited).toMatchObject({ signal: 'SIGKILL' });
    expect(() => own.start('')).toThrow('closed');
  });

  test('ends with a killed supervisor, which is replaced', async () => {
    const child = bench().start(DAEMON);
    const { daemon, supervisor } = await daemonOf(child);
    process.kill(supervisor, 'SIGKILL');
    expect(await child.exited).toMatchObject({ signal: 'SIGKILL' });
    await expect.poll(() => isRunning(daemon)).toBe(false);
    await expect.poll(() => bench().attempt('pass')).toBe('done');
  });

  test('ends with a killed worker, and so does its temporary folder', async () => {
    const file = shippedPath('dist', `sandbox-worker-${process.pid}.mjs`);
    onTestFinished(() => rmSync(file));
    const input = shippedPath('libs/sandbox/tests/worker.fixture.ts');
    await build({ input, platform: 'node', external: /^(?!@penstock\/)[@a-z]/, output: { file } });
    const worker = spawn(process.execPath, [file, interpreter(), DAEMON, scratch()], {
      detached: true,
    });
    const { daemon, supervisor, temporary } = await daemonOf(worker);
    process.kill(-worker.pid!, 'SIGKILL');
    await expect
      .poll(() => [isRunning(daemon), isRunning(supervisor), existsSync(temporary)])
      .toEqual([false, false, false]);
  });
});

describe.runIf(LINUX)('a sandbox', () => {
  const bench = useBench();

  test('has no capabilities and cannot gain any, even under root', async () => {
    const child = bench().start('import os; print(os.getpid()); input()');
    const status = readFileSync(`/proc/${await firstLine(child)}/status`, 'utf8');
    child.kill();
    expect(status).toMatch(/CapPrm:\s0+\nCapEff:\s0+\n[^]*NoNewPrivs:\s1/);
  });
});

describe.each(LINUX ? ['on', 'off'] : ['off'])('with the sandbox %s', (PENSTOCK_SANDBOX) => {
  const bench = useBench({ PENSTOCK_SANDBOX });

  test('it says whether it is enforced', () => {
    expect(bench().sandbox.enforced).toBe(PENSTOCK_SANDBOX === 'on');
  });

  test('commands that start together each get their own streams', async () => {
    const echo = 'import os, sys; os.write(3, sys.stdin.buffer.read() + os.read(3, 9))';
    const numbers = Array.from({ length: 12 }, (_, number) => number);
    const replies = numbers.map((number) => {
      const { stdin, channel } = bench().start(echo);
      stdin.end(`${number}`);
      channel.write(`:${number}`);
      return text(channel);
    });
    expect(await Promise.all(replies)).toEqual(numbers.map((number) => `${number}:${number}`));
  });

  test('a command can be killed before it has started', async () => {
    const child = bench().start('input()');
    child.kill();
    expect(await child.exited).toEqual({ code: null, signal: 'SIGKILL' });
  });

  test('a missing command says so', async () => {
    const { code, stderr } = await bench().run('', { command: '/no/such/program' });
    expect(code).toBe(127);
    expect(stderr).toContain('Cannot start /no/such/program');
  });
});
