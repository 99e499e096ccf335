import { statSync } from 'node:fs';
import path from 'node:path';

import type { Launch } from '../contract.ts';

/** What the ruleset denies, as bits of landlock(7), and the paths on which it gives some back. */
export interface LandlockRules {
  files: number;
  network: number;
  scopes: number;
  grants: [path: string, rights: number][];
}

/** The first Landlock ABI to have each feature. */
export const SINCE = { moving: 2, truncating: 3, network: 4, deviceControl: 5, scopes: 6 };

const EXECUTE = 1 << 0;
const WRITE_FILE = 1 << 1;
const READ_FILE = 1 << 2;
const READ_FOLDER = 1 << 3;
const MAKE_DEVICE = (1 << 6) | (1 << 11);
const ALL_OF_ABI_1 = (1 << 13) - 1;
const MOVE = 1 << 13;
const TRUNCATE = 1 << 14;
const DEVICE_CONTROL = 1 << 15;
const BIND_AND_CONNECT = 0b11;
const SOCKETS_AND_SIGNALS = 0b11;

const SOFTWARE = ['bin', 'sbin', 'lib', 'lib64', 'libexec', 'include', 'share'];

/** Not all of /usr, /etc or /proc: applications, private keys and other processes live there. */
const SYSTEM_FILES = `
  /dev/random /dev/urandom /dev/zero
  /etc/ld.so.cache /etc/localtime /etc/timezone /etc/os-release /etc/debian_version
  /etc/passwd /etc/group /etc/protocols /etc/services /etc/mime.types /etc/fonts
  /etc/ssl/certs /etc/ssl/openssl.cnf /etc/crypto-policies
  /etc/pki/ca-trust /etc/pki/tls/certs /etc/pki/tls/openssl.cnf
  /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu`;

/** What every sandbox may read, where it exists. */
export function systemPaths(pythonInstallation: string): string[] {
  const prefixes = new Set(['/', '/usr', '/usr/local', pythonInstallation]);
  const software = [...prefixes].flatMap((at) => SOFTWARE.map((name) => path.join(at, name)));
  return [...software, ...SYSTEM_FILES.trim().split(/\s+/)];
}

export function landlockRules(
  abi: number,
  readable: string[],
  writable: string[],
  gpu: Launch['gpu'],
): LandlockRules {
  const since = (first: number, bits: number): number => (abi >= first ? bits : 0);
  const own = ALL_OF_ABI_1 | since(SINCE.moving, MOVE) | since(SINCE.truncating, TRUNCATE);
  const read = (file: string): number =>
    EXECUTE |
    READ_FILE |
    (statSync(file, { throwIfNoEntry: false })?.isDirectory() ? READ_FOLDER : 0);
  const control = READ_FILE | WRITE_FILE | since(SINCE.deviceControl, DEVICE_CONTROL);
  // The command opens these itself, so `self` is its own process. CUDA fails unless it can name its threads.
  const forCuda: LandlockRules['grants'] = [
    ['/proc/self', READ_FILE | READ_FOLDER],
    ['/proc/self/task', WRITE_FILE | since(SINCE.truncating, TRUNCATE)],
  ];
  return {
    files: own | since(SINCE.deviceControl, DEVICE_CONTROL),
    // These two repeat what seccomp already enforces on every kernel.
    network: since(SINCE.network, BIND_AND_CONNECT),
    scopes: since(SINCE.scopes, SOCKETS_AND_SIGNALS),
    grants: [
      ['/dev/null', READ_FILE | WRITE_FILE],
      ...readable.map((file): [string, number] => [file, read(file)]),
      ...(gpu ? forCuda : []),
      ...(gpu?.devices ?? []).map((device): [string, number] => [device, control]),
      ...writable.map((folder): [string, number] => [folder, own & ~MAKE_DEVICE]),
    ],
  };
}
