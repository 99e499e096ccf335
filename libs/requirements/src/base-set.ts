import { readFileSync } from 'node:fs';

import { shippedPath } from '@penstock/settings';
import { satisfies } from '@renovatebot/pep440';

import { hashOfLock, linesOf, parseLock, type Pin } from './lock.ts';
import { parseRequirement, type Requirement } from './requirement.ts';

export function shippedRequirements(file: string): string {
  return shippedPath('libs', 'python-host', 'requirements', file);
}

/** The packages that every plugin can import. */
export class BaseSet {
  readonly hash: string;
  readonly pins: Pin[];
  /** The ranges that its lock was resolved from, the plugin host's own among them. */
  readonly requirements: Requirement[];

  constructor() {
    const read = (file: string): string =>
      readFileSync(shippedRequirements(file), 'utf8').replaceAll('\r\n', '\n');
    const lock = read('base.txt');
    this.hash = hashOfLock(lock);
    this.pins = parseLock(lock);
    this.requirements = ['host.in', 'base.in'].map(read).flatMap(linesOf).map(parseRequirement);
  }

  /** Whether it is met on every platform. When in doubt, the resolver is asked. */
  meets({ name, extras, range }: Requirement): boolean {
    const pins = this.pins.filter((pin) => pin.name === name);
    const offered = this.requirements.filter((one) => one.name === name);
    return (
      pins.some(({ marker }) => marker === '') &&
      pins.every(({ version }) => range === '' || satisfies(version, range)) &&
      extras.every((extra) => offered.some((one) => one.extras.includes(extra)))
    );
  }
}
