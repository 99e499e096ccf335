import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { expect, onTestFinished, test } from 'vitest';

import { readRegistrySettings } from './registry-settings.ts';

test('registries and their credentials come from .npmrc, and variables win', () => {
  const HOME = mkdtempSync(path.join(tmpdir(), 'penstock-home-'));
  onTestFinished(() => rmSync(HOME, { recursive: true }));
  const lines = [
    '\uFEFFregistry=https://overridden.test',
    '@acme:registry = https://repo.test/npm/acme',
    '//repo.test/:_authToken=wider',
    '//repo.test/npm/:_authToken=${TOKEN}',
    '//repo.test/other/:_authToken=elsewhere',
  ];
  writeFileSync(path.join(HOME, '.npmrc'), lines.join('\r\n'));
  const variables = { HOME, TOKEN: 'secret', NPM_CONFIG_REGISTRY: 'https://u:5%+p%40@mirror.test' };

  const { sources } = readRegistrySettings(variables, () => 'https://usual.test');
  expect(sources.map(({ scope, url, authorization }) => [scope, url.href, authorization])).toEqual([
    [undefined, 'https://mirror.test/', `Basic ${btoa('u:5%+p@')}`],
    ['@acme', 'https://repo.test/npm/acme/', 'Bearer secret'],
  ]);
});
