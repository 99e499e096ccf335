import { createHash } from 'node:crypto';

import { Fault } from '@penstock/protocol';

import { formatNpmLock, parseNpmLock } from './npm.ts';
import { formatRequirement, readRequirement, type Requirement } from './requirement.ts';

/** One version of a package, and the SHA-256 of each file that may stand for it. */
export interface Pin extends Requirement {
  version: string;
  hashes: string[];
}

const EXACT = /^==([^,*=]+)$/;
const SHA256 = /^sha256:[\da-f]{64}$/;

/**
 * Reads a requirements file that holds only pins with hashes. A package's build script can write
 * to the resolver's output, so anything else is refused.
 */
export function parseLock(text: string): Pin[] {
  return linesOf(text.replaceAll('\\\n', ' ')).map((line) => {
    const [head = '', ...hashes] = line.split('--hash=').map((part) => part.trim());
    const requirement = readRequirement(head);
    const version = EXACT.exec(requirement?.range ?? '')?.[1];
    if (requirement && version && hashes.length > 0 && hashes.every((one) => SHA256.test(one))) {
      return { ...requirement, version, hashes };
    }
    const what = `"${head.slice(0, 200)}" is not one version of a package with its SHA-256`;
    throw new Fault('build_failed', `The requirements cannot be locked: ${what}.`);
  });
}

export function formatLock(pins: Pin[]): string {
  return pins
    .toSorted((a, b) => Number(a.name > b.name) - Number(a.name < b.name))
    .map((pin) => [formatRequirement(pin), ...pin.hashes].join(' \\\n    --hash=') + '\n')
    .join('');
}

/** Checks a lock of either language, and gives it in its one form. */
export function canonicalLock(text: string): string {
  return text.startsWith('{') ? formatNpmLock(parseNpmLock(text)) : formatLock(parseLock(text));
}

export function hashOfLock(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** The lines of a requirements file that are neither blank nor comments. */
export function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
}
