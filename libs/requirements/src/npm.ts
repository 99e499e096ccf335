import { Fault } from '@penstock/protocol';
import semver from 'semver';
import { z } from 'zod';

import { checkLength } from './declared.ts';

/** Tells an npm package from a Python one, wherever requirements are stored or sent. */
const PREFIX = 'npm:';
const NAME = String.raw`(?:@[a-z\d][\w.-]*/)?[a-z\d][\w.-]*`;
const REQUIREMENT = new RegExp(`^(${NAME})(?:@(.+))?$`, 'i');
const TAG = /^[a-z][a-z\d-]*$/;
const LOCATION = new RegExp(`^(?:node_modules/${NAME}(?:/(?=.)|$))*$`, 'i');
/** The host supplies these. */
const PROVIDED = new Set(['@penstock/sdk', 'zod']);

/** npm resolves a tag such as `latest` afresh, whatever is locked, unless the lock has a URL. */
const untagged = z.string().transform((range) => (TAG.test(range) ? '*' : range));
const ranges = z.record(z.string(), untagged).optional();
const names = z.union([z.string(), z.array(z.string())]).optional();

/** Of npm's lockfile, only what installing needs. A package is known by its digest, not a URL. */
const lockedPackage = z.object({
  name: z.string().optional(),
  version: z.string().optional(),
  integrity: z.string().optional(),
  resolved: z.string().optional(),
  license: z.unknown().optional(),
  inBundle: z.boolean().optional(),
  optional: z.boolean().optional(),
  peer: z.boolean().optional(),
  os: names,
  cpu: names,
  libc: names,
  dependencies: ranges,
  optionalDependencies: ranges,
  peerDependencies: ranges,
  peerDependenciesMeta: z.record(z.string(), z.unknown()).optional(),
  bundleDependencies: z.unknown().optional(),
});

const npmLock = z.object({
  lockfileVersion: z.literal(3),
  /** By location. The empty one is the plugin itself. */
  packages: z.record(z.string().regex(LOCATION), lockedPackage),
});
export type NpmLock = z.infer<typeof npmLock>;

/** Reads a TypeScript plugin's `requirements`, such as `yaml@^2, @scope/name`. */
export function declaredPackages(field = ''): string[] {
  checkLength(field);
  const items = listedIn(field).map(parsePackage);
  const wanted = items.filter(([name]) => !PROVIDED.has(name));
  return wanted.map(([name, range]) => `${PREFIX}${name}@${range}`);
}

export function isNpmRequirement(requirement: string): boolean {
  return requirement.startsWith(PREFIX);
}

/** As in a package.json. */
export function dependenciesOf(requirements: string[]): Record<string, string> {
  return Object.fromEntries(requirements.map((one) => parsePackage(one.slice(PREFIX.length))));
}

export function parseNpmLock(text: string): NpmLock {
  const { data: lock, error } = npmLock.safeParse(JSON.parse(text));
  if (error) throw cannotLock(z.prettifyError(error));
  for (const [location, { integrity, resolved, inBundle }] of Object.entries(lock.packages)) {
    const isPinned = location === '' || inBundle || integrity?.startsWith('sha512-');
    if (isPinned && resolved === undefined) continue;
    throw cannotLock(`${location} is not a registry's package with its SHA-512.`);
  }
  // npm names the root after its folder, which differs from build to build.
  delete lock.packages['']?.name;
  return lock;
}

/** Compares npm's record of what it has installed with the lock that it was given. */
export function checkInstalled(record: string, lock: NpmLock): void {
  for (const [location, { integrity }] of Object.entries(parseNpmLock(record).packages)) {
    if (integrity === lock.packages[location]?.integrity) continue;
    throw new Fault('build_failed', `npm installed ${location} otherwise than it is locked.`);
  }
}

export function formatNpmLock(lock: NpmLock): string {
  return `${JSON.stringify(lock, null, 2)}\n`;
}

function listedIn(field: string): string[] {
  return field
    .split(/[,\n]/)
    .map((item) => item.trim().replace(/^[-*] +/, ''))
    .filter((item) => item !== '');
}

function parsePackage(text: string): [name: string, range: string] {
  const [, name, range = 'latest'] = REQUIREMENT.exec(text) ?? [];
  if (name && (semver.validRange(range) || TAG.test(range))) return [name, range];
  const advice = 'Write an npm package as name or name@range; URLs and paths are refused.';
  throw new Fault('invalid_request', `"${text.slice(0, 200)}" is not a requirement. ${advice}`);
}

function cannotLock(reason: string): Fault {
  return new Fault('build_failed', `The requirements cannot be locked: ${reason}`);
}
