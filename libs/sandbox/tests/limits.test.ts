import { writeFileSync } from 'node:fs';

import { describe, expect, test } from 'vitest';

import { dropRoot, KERNELS, LINUX, type Options, scratch, useBench } from './sandbox.fixture.ts';

dropRoot();

// Every runaway is bounded, so that it can also run unconfined. It then holds on until its
// standard input closes, which only the unconfined run does.
const PRELUDE = `
import mmap, os, subprocess, sys, tempfile, threading, time
MB = 1024 * 1024
def hold(): sys.stdin.read()
def fill(file, megabytes): file.write(os.urandom(MB) * megabytes); file.flush()
def in_child(work):
    if os.fork() == 0: kept = work(); hold(); os._exit(0)
def spin(seconds):
    while time.process_time() < seconds: pass
`;

const RUNAWAYS: Record<string, [limit: string, limits: Options['limits'], source: string]> = {
  'one large allocation': ['memory', { memoryMb: 64 }, 'kept = b"x" * (100 * MB)'],
  'memory spread over children': [
    'memory',
    { memoryMb: 64 },
    'for _ in range(3): in_child(lambda: b"x" * (30 * MB))',
  ],
  'shared mappings with no page resident': [
    'memory',
    { memoryMb: 64 },
    `maps = []
for _ in range(10): maps.append(m := mmap.mmap(-1, 10 * MB)); fill(m, 10); m.madvise(mmap.MADV_DONTNEED)`,
  ],
  'memory behind an ended first thread': [
    'memory',
    { memoryMb: 64 },
    `import ctypes
def work(): time.sleep(0.3); kept = b"x" * (100 * MB); hold(); os._exit(0)
threading.Thread(target=work).start(); ctypes.CDLL(None).pthread_exit(None)`,
  ],
  'too many processes': ['processes', { processes: 4 }, 'for _ in range(4): in_child(int)'],
  'too many threads': [
    'processes',
    { threads: 8 },
    'for _ in range(8): threading.Thread(target=hold).start()',
  ],
  'files across both folders': [
    'disk',
    { diskMb: 8 },
    'fill(open(b"\\xff", "wb"), 5); fill(open(os.environ["TMPDIR"] + "/b", "wb"), 5)',
  ],
  'files without a name': [
    'disk',
    { diskMb: 8 },
    'files = [tempfile.TemporaryFile() for _ in range(2)]\nfor f in files: fill(f, 5)',
  ],
  'files in an unreadable folder': [
    'disk',
    { diskMb: 8 },
    'os.mkdir("d", 0o300)\nfor n in "ab": fill(open("d/" + n, "wb"), 5)',
  ],
  'countless empty files': ['disk', { diskMb: 1 }, 'for n in range(300): open(str(n), "w")'],
  'too much CPU time': ['cpu', { cpuSeconds: 0.2 }, 'spin(0.4)'],
};

describe.runIf(LINUX).each(KERNELS)('under %s', (_name, environment) => {
  const confined = useBench(environment);
  const unconfined = useBench({ PENSTOCK_SANDBOX: 'off' });

  test.each(Object.entries(RUNAWAYS))(
    'it is killed for %s',
    async (_what, [limit, limits, source]) => {
      const runaway = `${PRELUDE}${source}\nhold()`;
      const killed = await confined().start(runaway, { limits }).exited;
      // A refused fork may end it by itself, a moment before the kill.
      expect(killed.limit).toBe(limit);
      expect(killed.code).not.toBe(0);

      const free = unconfined().start(runaway, { limits });
      free.stdin.end();
      expect(await free.exited).toEqual({ code: 0, signal: null });
    },
  );

  test('a process beyond the limit never starts', async () => {
    const source = `${PRELUDE}for n in range(30): in_child(int); print(n + 2)`;
    const { stdout, limit } = await confined().run(source, { limits: { processes: 4 } });
    expect([stdout, limit]).toEqual(['2\n3\n4', 'processes']);
  });

  test('the kernel refuses a vast allocation and a vast file at once', async () => {
    const limits = { memoryMb: 64, threads: 4, diskMb: 1 };
    const map = 'import mmap; mmap.mmap(-1, 200 << 20, mmap.MAP_PRIVATE)';
    const grow = 'open("f", "w").truncate(2 << 20)';
    expect(await confined().attempt(map, { limits })).toBe('ENOMEM');
    expect(await confined().attempt(grow, { limits })).toBe('EFBIG');
    expect(await unconfined().attempt(`${map}; ${grow}`, { limits })).toBe('done');
  });

  test('what was given back, or is inherited, does not count', async () => {
    const source = `${PRELUDE}
for _ in range(20): subprocess.run("true")
for _ in range(20): mmap.mmap(-1, 10 * MB).close()
kept = b"x" * (30 * MB)
for _ in range(3): in_child(int)
time.sleep(0.5)`;
    const outcome = await confined().run(source, { limits: { memoryMb: 64, processes: 4 } });
    expect(outcome).toMatchObject({ code: 0, stderr: '' });
  });

  test('a sandbox that starts over its quota can delete, but not write', async () => {
    const options = { dataDir: scratch(), limits: { diskMb: 1 } };
    writeFileSync(`${options.dataDir}/large`, Buffer.alloc(2 << 20, 1));
    const write = 'os.write(os.open("large", os.O_WRONLY | os.O_CREAT), b"x")';
    expect(await confined().attempt(write, options)).toBe('EFBIG');
    const remove = 'import time; time.sleep(0.3); os.unlink("large")';
    expect(await confined().attempt(remove, options)).toBe('done');
    expect(await confined().attempt(write, options)).toBe('done');
  });

  test('a spinning process is paused and resumed, not killed', async () => {
    const source = `${PRELUDE}
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT])
while not signal.sigpending() and time.process_time() < 5: pass
print(len(signal.sigpending()))`;
    const outcome = await confined().run(source, { limits: { cpuCores: 0.1 } });
    expect(outcome).toMatchObject({ code: 0, stdout: '1' });
  });
});
