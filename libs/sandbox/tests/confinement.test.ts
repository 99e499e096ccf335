import { spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';

import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import {
  Bench,
  dropRoot,
  firstLine,
  KERNELS,
  LINUX,
  listen,
  scratch,
  useBench,
} from './sandbox.fixture.ts';

dropRoot();

/** In each, `secret` is another's file, and `shared` is one that may be read but not changed. */
const FILES = {
  'read a file': ['open(secret).read()', 'EACCES'],
  'list a folder': ['os.listdir(os.path.dirname(secret))', 'EACCES'],
  'read through a symbolic link': ['os.symlink(secret, "s"); open("s").read()', 'EACCES'],
  'take a hard link': ['os.link(shared, "h")', 'EXDEV'],
  'write a readable file': ['open(shared, "a").write("x")', 'EACCES'],
  'create a file': ['open(shared + ".new", "w")', 'EACCES'],
  'delete a file': ['os.unlink(shared)', 'EACCES'],
  'move a file in': ['os.rename(secret, "mine")', 'EACCES'],
  'move a file out': ['open("f", "w"); os.rename("f", shared)', 'EACCES'],
  'truncate by path': ['os.truncate(shared, 0)', 'EACCES'],
  'truncate by opening to read': ['os.open(shared, os.O_RDONLY | os.O_TRUNC)', 'EACCES'],
  'truncate by opening for nothing': ['os.open(shared, 3 | os.O_TRUNC)', 'EACCES'],
  'truncate with openat2': [
    'how = (ctypes.c_uint64 * 3)(os.O_TRUNC); c(libc.syscall(437, -100, shared.encode(), how, ctypes.c_long(24)))',
    'ENOSYS',
  ],
  'change a mode': ['os.chmod(secret, 0o777)', 'EACCES'],
  'change a mode by descriptor': ['os.fchmod(os.open(shared, os.O_RDONLY), 0o777)', 'EACCES'],
  'change a mode through a link': ['os.symlink(secret, "s"); os.chmod("s", 0o777)', 'EACCES'],
  'change a mode next door': ['os.chmod(os.getcwd() + "-neighbour", 0o777)', 'EACCES'],
  'change a time': ['os.utime(secret, (1, 1))', 'EACCES'],
  'change an owner': ['os.chown(secret, -1, os.getgid())', 'EPERM'],
  'watch a folder': ['c(libc.inotify_init())', 'ENOSYS'],
};

/** `other` is a process of the same user, which leads its own group. */
const PROCESSES = {
  'read its environment': ['open(f"/proc/{other}/environ").read()', 'EACCES'],
  'read its command line': ['open(f"/proc/{other}/cmdline").read()', 'EACCES'],
  'signal it': ['os.kill(other, signal.SIGCONT)', 'EPERM'],
  'signal its group': ['os.killpg(other, signal.SIGCONT)', 'EPERM'],
  'signal its thread': ['c(libc.tgkill(other, other, signal.SIGCONT))', 'EPERM'],
  'signal it by descriptor': [
    'signal.pidfd_send_signal(os.pidfd_open(other), signal.SIGCONT)',
    'ENOSYS',
  ],
  'have the kernel signal it': ['fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, other)', 'ENOSYS'],
  'have a socket signal it': ['fcntl.ioctl(3, 0x8901, other.to_bytes(4, "little"))', 'ENOSYS'],
  'lower its limits': ['resource.prlimit(other, resource.RLIMIT_CORE, (0, 0))', 'ENOSYS'],
  'lower its priority': ['os.setpriority(os.PRIO_PROCESS, other, 19)', 'ENOSYS'],
  'pin it to a core': ['os.sched_setaffinity(other, os.sched_getaffinity(0))', 'ENOSYS'],
  'start a child under another parent': [
    'stack = ctypes.create_string_buffer(65536); c(libc.clone(libc._exit, ctypes.byref(stack, 65536), 0x8000, None))',
    'EPERM',
  ],
  'hide from the watchdog': ['c(libc.prctl(4, 0, 0, 0, 0))', 'ENOSYS'],
  'keep memory in a file': ['os.memfd_create("m")', 'ENOSYS'],
  'keep memory in System V': [
    'c(id := libc.shmget(0, 4096, 0o600)); libc.shmctl(id, 0, None)',
    'ENOSYS',
  ],
};

/** `tcp`, `udp` and `unix` are the test's own servers. */
const NETWORK = {
  'connect without a grant': ['socket.socket().connect(tcp)', 'EACCES'],
  'send a datagram': ['socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", udp)', 'ENOSYS'],
  'open a named socket': ['socket.socket(socket.AF_UNIX).connect(unix)', 'ENOSYS'],
  'make a pair of datagram sockets': ['socket.socketpair(type=socket.SOCK_DGRAM)', 'ENOSYS'],
  'connect by TCP Fast Open': ['socket.socket().sendto(b"x", socket.MSG_FASTOPEN, tcp)', 'ENOTSUP'],
  'set routing options': ['socket.socket().setsockopt(0, socket.IP_OPTIONS, bytes(4))', 'ENOSYS'],
  'take a port': ['socket.socket().bind(("127.0.0.1", 0))', 'EPERM'],
};

describe.runIf(LINUX).each(KERNELS)('under %s', (_name, environment) => {
  const confined = useBench(environment);
  const unconfined = useBench({ PENSTOCK_SANDBOX: 'off' });
  let world = '';

  beforeAll(async () => {
    const other = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
    const udp = createSocket('udp4').bind(0, '127.0.0.1');
    await once(udp, 'listening');
    const path = `${scratch()}/socket`;
    const unix = createServer((socket) => socket.destroy()).listen(path);
    const tcp = await listen(createServer((socket) => socket.destroy()));
    world = `other = ${other.pid}; unix = "${path}"; tcp = ("127.0.0.1", ${tcp}); udp = ("127.0.0.1", ${udp.address().port})`;
    return () => [other.kill(), udp.close(), unix.close()];
  });

  test.each(Object.entries(FILES))('it cannot %s', async (_what, [statements, error]) => {
    const [theirs, readable, dataDir] = [scratch(), scratch(), scratch()];
    const files = [`${theirs}/secret`, `${readable}/shared`, `${dataDir}-neighbour`];
    for (const file of files) writeFileSync(file, 'dummy', { mode: 0o600 });
    const state = () => files.map((file) => [readFileSync(file, 'utf8'), statSync(file).ctimeMs]);
    const before = state();
    const probe = `secret, shared = "${files[0]}", "${files[1]}"; open(shared).read(); ${statements}`;

    expect(await confined().attempt(probe, { readable: [readable], dataDir })).toBe(error);
    expect(state()).toEqual(before);
    const spare = scratch();
    writeFileSync(`${spare}-neighbour`, '');
    expect(await unconfined().attempt(probe, { dataDir: spare })).toBe('done');
  });

  test.each(Object.entries({ ...PROCESSES, ...NETWORK }))(
    'it cannot %s',
    async (_what, [statements, error]) => {
      expect(await confined().attempt(`${world}; ${statements}`)).toBe(error);
      expect(await unconfined().attempt(`${world}; ${statements}`)).toBe('done');
    },
  );

  test("it cannot touch another sandbox's temporary folder or process", async () => {
    const neighbour = confined().start(`
      import os, time
      print(f"folder, pid = {os.environ['TMPDIR']!r}, {os.getpid()}\\n", end="")
      time.sleep(600)`);
    const names = await firstLine(neighbour);
    for (const [probe, error] of [
      ['os.listdir(folder)', 'EACCES'],
      ['os.kill(pid, signal.SIGCONT)', 'EPERM'],
    ]) {
      expect(await confined().attempt(`${names}; ${probe}`)).toBe(error);
      expect(await unconfined().attempt(`${names}; ${probe}`)).toBe('done');
    }
    neighbour.kill();
  });

  test('it starts with its own variables and four descriptors, and nothing else', async () => {
    const { stdout } = await confined().run(
      `
      import os
      print(*sorted(os.environ), *(n for n in range(200) if os.path.exists(f"/proc/self/fd/{n}")))`,
      { env: { MINE: '1' } },
    );
    expect(stdout).toBe('DATA_DIR HOME LANG LOCALDOMAIN MINE PATH RES_OPTIONS TMPDIR 0 1 2 3');
  });

  test('it is free in its own folders and with its own children', async () => {
    const dataDir = scratch();
    const { stdout, stderr } = await confined().run(
      `
      import asyncio, mimetypes, os, shutil, sqlite3, subprocess, tempfile
      work = tempfile.mkdtemp()
      with open(f"{work}/run", "w") as script: script.write("#!/bin/sh\\necho ran\\nexit")
      os.chmod(f"{work}/run", 0o750)
      os.utime(f"{work}/run", (5, 7))
      os.rename(work + "/", "moved")
      shutil.copy2("moved/run", "copy")
      os.truncate("moved/run", 18)
      with sqlite3.connect("db") as db: db.executescript("pragma journal_mode=wal; create table t (x)")
      async def stop_a_child():
          child = await asyncio.create_subprocess_exec("sleep", "600", start_new_session=True)
          child.terminate()
          return await child.wait()
      ran = subprocess.check_output("moved/run", text=True).strip()
      print(ran, asyncio.run(stop_a_child()), mimetypes.guess_type("a.json")[0], os.environ["TMPDIR"])`,
      { dataDir },
    );
    expect(stdout + stderr).toMatch(/^ran -15 application\/json \S+$/);
    expect(statSync(`${dataDir}/copy`)).toMatchObject({ mode: 0o100750, mtimeMs: 7000 });
    expect(statSync(`${dataDir}/moved/run`).size).toBe(18);
    await expect.poll(() => existsSync(stdout.split(' ')[3]!)).toBe(false);
  });

  test("a child's exit does not interrupt a shell's next fork", async () => {
    const args = ['-ec', 'for i in $(seq 100); do : | : | :; done'];
    const outcome = await confined().run('', { command: '/bin/sh', args });
    expect(outcome).toMatchObject({ code: 0, stderr: '' });
  });

  test('nonsense in a held call is an error for the caller alone', async () => {
    const { stdout } = await confined().run(`
      import ctypes, socket
      libc, s = ctypes.CDLL(None), socket.socket()
      pointers = [None, ctypes.c_void_p(1), ctypes.c_void_p(-1), b"", b"\\xff" * 5000, b"\\2\\0\\0\\x35" + bytes(12)]
      results = set()
      for p in pointers:
          results |= {libc.chmod(p, -1), libc.rename(p, p), libc.truncate(p, ctypes.c_long(-1)), libc.futimens(-5, p)}
          results |= {libc.connect(n, p, size) for n, size in [(-1, 16), (999, 16), (s.fileno(), -1), (s.fileno(), 3)]}
      print(results)`);
    expect(stdout).toBe('{-1}');
  });
});

describe.runIf(LINUX)('start-up', () => {
  let bench: Bench | undefined;
  afterAll(() => bench?.sandbox.close());

  test('stops without Landlock, and says what to do', async () => {
    await expect(Bench.open({ PENSTOCK_LANDLOCK_ABI: '0' })).rejects.toThrow(
      /Landlock is not available\n.*Linux 5\.13.*PENSTOCK_SANDBOX=off/,
    );
  });

  test("never lets a sandbox read the platform's data folder", async () => {
    await expect(Bench.open({ PENSTOCK_DATA_DIR: '/usr/share/penstock' })).rejects.toThrow(
      'Plugins can read /usr/share, which holds /usr/share/penstock',
    );
    const parent = scratch();
    bench = await Bench.open({ PENSTOCK_DATA_DIR: `${parent}/data` });
    expect(() => bench?.start('', { readable: [parent] })).toThrow('PENSTOCK_DATA_DIR');
    expect(await bench.attempt('pass', { dataDir: `${parent}/data/plugin` })).toBe('done');
  });
});
