import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import { describe, expect, test } from 'vitest';

import { gpuDevices } from '../src/index.ts';
import { dropRoot, LINUX, scratch, useBench } from './sandbox.fixture.ts';

dropRoot();

test("a worker's GPU devices are those that computing needs", () => {
  const root = scratch();
  const wanted = ['nvidia-uvm', 'nvidia0', 'nvidia12', 'nvidiactl', 'nvidia-caps/nvidia-cap3'];
  mkdirSync(path.join(root, 'nvidia-caps'));
  for (const name of [...wanted, 'nvidia-modeset', 'sda']) writeFileSync(path.join(root, name), '');

  expect(gpuDevices(root).map((file) => path.relative(root, file))).toEqual(wanted);
});

describe.runIf(LINUX)('with a GPU', () => {
  const bench = useBench();
  // It stands in for a GPU. That it knows no ioctl shows that the call got as far as its driver.
  const gpu = { devices: ['/dev/full'] };
  const device = 'os.open("/dev/full", os.O_RDWR)';
  const seqpacket = 's = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)';

  test.each([
    ['opening the device', device, 'done'],
    ["the driver's ioctls", `fcntl.ioctl(${device}, 0xC020462A, bytes(32))`, 'ENOTTY'],
    ["unified memory's", `fcntl.ioctl(${device}, 0x30000001, bytes(16))`, 'ENOTTY'],
    ['its numbered ones', `fcntl.ioctl(${device}, 75, bytes(16))`, 'ENOTTY'],
    ['reading its own maps', 'open("/proc/self/maps").read()', 'done'],
    ['naming a thread', 'open(f"/proc/self/task/{os.getpid()}/comm", "w").write("cuda")', 'done'],
    ['its own socket', `${seqpacket}; s.bind(f"\\0test-{os.getpid()}"); s.listen()`, 'done'],
    ['looking for MPS', `${seqpacket}; s.connect("control")`, 'ENOENT'],
    ['a file in memory', 'os.memfd_create("cuda")', 'done'],
    [
      'reserving address space',
      'import mmap; mmap.mmap(-1, 5 << 30, mmap.MAP_PRIVATE | 0x4000)',
      'done',
    ],
  ])('%s works, and without one does not', async (_, statements, outcome) => {
    expect(await bench().attempt(statements, { gpu })).toBe(outcome);
    expect(await bench().attempt(statements)).toMatch(/^(EACCES|ENOSYS|ENOMEM)$/);
  });

  test.each([
    ["the supervisor's /proc", 'open(f"/proc/{os.getppid()}/status")', 'EACCES'],
    ['a device that was not named', 'os.open("/dev/zero", os.O_RDWR)', 'EACCES'],
    ["a terminal's ioctls", `fcntl.ioctl(${device}, 0x5412, b"x")`, 'ENOSYS'],
    ['taking a connection', `${seqpacket}; s.bind("own"); s.listen(); s.accept()`, 'ENOSYS'],
    [
      'connecting even to itself',
      `${seqpacket}; s.bind("own"); s.listen(); ${seqpacket.replace('s =', 't =')}; t.connect("own")`,
      'ENOENT',
    ],
  ])('%s stays out of reach', async (_, statements, outcome) => {
    expect(await bench().attempt(statements, { gpu })).toBe(outcome);
  });

  test('memory is still limited', async () => {
    const hog = 'import time; held = b"x" * (400 << 20); time.sleep(60)';
    expect(await bench().run(hog, { gpu })).toMatchObject({ limit: 'memory' });
  });
});
