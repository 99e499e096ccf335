import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { expect, onTestFinished, test } from 'vitest';

import { readIndexSettings } from './index.ts';

/** The settings of a user whose home holds these files. */
function settingsWith(files: Record<string, string>, env: Record<string, string> = {}) {
  const HOME = mkdtempSync(path.join(tmpdir(), 'penstock-home-'));
  onTestFinished(() => rmSync(HOME, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(HOME, name)), { recursive: true });
    writeFileSync(path.join(HOME, name), text);
  }
  const { sources, ...rest } = readIndexSettings(
    { HOME, ...env },
    () => 'https://usual.test/simple',
  );
  const listed = sources.map(({ kind, url, authorization = '' }) =>
    `${kind} ${url.href} ${atob(authorization.replace('Basic ', ''))}`.trim(),
  );
  return { ...rest, sources: listed };
}

const PIP_CONF = `\uFEFF# Ours
[install]
trusted_host = a.test:8443
[global]
index-url = https://me:p%40ss+5%@a.test/simple
Extra-Index-Url =
    https://b.test/simple/

    https://c.test/simple
proxy: proxy.test:3128
only-binary = :all:
[download]
index-url = https://unused.test
`.replaceAll('\n', '\r\n');

const UV_TOML = `
exclude-newer = "2026-01-01"
[[index]]
name = "in-house"
url = "https://d.test/simple"
default = true
[[index]]
url = "https://only-when-named.test"
explicit = true
[pip]
find-links = ["https://e.test/wheels.html", "/no/such/folder"]
`;

test("pip's file is read in its own dialect", () => {
  expect(settingsWith({ '.config/pip/pip.conf': PIP_CONF })).toMatchObject({
    sources: [
      'index https://b.test/simple/',
      'index https://c.test/simple/',
      'index https://a.test/simple/ me:p@ss+5%',
    ],
    insecureHosts: ['a.test:8443'],
    proxy: { httpsProxy: 'http://proxy.test:3128' },
    rules: { UV_NO_BUILD: 'true' },
  });
});

test("uv's file is read, with its named indexes' credentials", () => {
  const env = { PIP_CONFIG_FILE: '/dev/null', UV_INDEX_IN_HOUSE_PASSWORD: 'token' };
  expect(settingsWith({ '.config/uv/uv.toml': UV_TOML }, env)).toMatchObject({
    sources: ['links https://e.test/wheels.html', 'index https://d.test/simple/ :token'],
    rules: { UV_EXCLUDE_NEWER: '2026-01-01' },
  });
});

test("variables win over files, and uv's settings over pip's", () => {
  const files = { '.pip/pip.conf': PIP_CONF, '.config/uv/uv.toml': UV_TOML };
  const main = (env: Record<string, string>) => settingsWith(files, env).sources.at(-1);
  const pip = { PIP_INDEX_URL: 'http://p.test' };
  expect(main({ UV_NO_CONFIG: '1' })).toContain('a.test');
  expect(main({ UV_DEFAULT_INDEX: '' })).toContain('d.test');
  expect(main(pip)).toContain('p.test');
  expect(main({ ...pip, UV_DEFAULT_INDEX: 'http://u.test' })).toContain('u.test');
});

test('.netrc supplies the credentials of its own machine only', () => {
  const netrc = 'machine x.test login x password y\nmachine a.test\n  login me\n  password pw\n';
  const env = {
    PIP_CONFIG_FILE: '/dev/null',
    UV_INDEX: 'http://b.test',
    UV_INDEX_URL: 'http://a.test',
  };
  expect(settingsWith({ '.netrc': netrc }, env).sources).toEqual([
    'index http://b.test/',
    'index http://a.test/ me:pw',
  ]);
});

test.each([
  [{ '.config/uv/uv.toml': 'index-url = https://me:hunter2@a.test' }, {}, /bad TOML, line 1\.$/],
  [{}, { UV_INDEX: 'ftp://me:hunter2@a.test' }, /is no HTTP URL or folder\.$/],
  [{}, { HTTPS_PROXY: 'http://me:hunter2@' }, /^The proxy setting is not a URL\.$/],
])('a bad setting is named without its password: %#', (files, env, message) => {
  expect(() => settingsWith(files, env)).toThrow(message);
  expect(() => settingsWith(files, env)).not.toThrow('hunter2');
});
