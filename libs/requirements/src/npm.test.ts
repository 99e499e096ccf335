import fc from 'fast-check';
import { expect, test } from 'vitest';

import {
  canonicalLock,
  checkInstalled,
  parseNpmLock,
  declaredPackages,
  dependenciesOf,
} from './index.ts';

test('packages are listed with commas or dashes, and the provided ones are left out', () => {
  const field = '\n- yaml@^2, zod\r\n- @acme/crm@>=1.2 <3\n* @penstock/sdk, next@canary, ms,';
  expect(dependenciesOf(declaredPackages(field))).toEqual({
    yaml: '^2',
    '@acme/crm': '>=1.2 <3',
    next: 'canary',
    ms: 'latest',
  });
});

test.each([
  'a@https://x.test/a.tgz',
  'user/repo',
  'a@file:..',
  '../a',
  'a@npm:b',
  '--registry=x',
  'a>=1',
])('%s is refused', (field) =>
  expect(() => declaredPackages(field)).toThrow('is not a requirement'),
);

test('no range that is accepted names a place', () => {
  const range = fc.string({ unit: fc.constantFrom(...'a1.^/:#@ -'.split('')), maxLength: 8 });
  const isSafe = fc.property(range, (text) => {
    let accepted: string[];
    try {
      accepted = declaredPackages(`a@${text}`);
    } catch {
      return;
    }
    expect(dependenciesOf(accepted)['a']).not.toMatch(/[/:]|^\./);
  });
  fc.assert(isSafe, { seed: 1, numRuns: 3000 });
});

test.each([
  { 'node_modules/a': { version: '1.0.0' } },
  { 'node_modules/a': { integrity: 'sha1-AA' } },
  { 'node_modules/a': { integrity: 'sha512-AA', resolved: 'https://x.test/a.tgz' } },
  { 'node_modules/../a': { integrity: 'sha512-AA' } },
])('%j is no lock', (packages) => {
  const lock = JSON.stringify({ lockfileVersion: 3, packages });
  expect(() => canonicalLock(lock)).toThrow('cannot be locked');
});

test('an installation that strays from its lock is refused', () => {
  const lockWith = (integrity: string) =>
    JSON.stringify({ lockfileVersion: 3, packages: { 'node_modules/a': { integrity } } });
  const lock = parseNpmLock(lockWith('sha512-AA'));
  expect(() => checkInstalled(lockWith('sha512-BB'), lock)).toThrow('node_modules/a');
});
