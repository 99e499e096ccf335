import fc from 'fast-check';
import { expect, test } from 'vitest';

import { requireCompatible } from './compatibility.ts';
import { parseFrontmatter } from './frontmatter.ts';

const seeded = { seed: 20_251, numRuns: 300 };
const words = fc.stringMatching(/^[A-Za-zé日0-9][\w ,.=<>#é日-]{0,20}[a-z0-9]$/);

test('any fields are read back, however the file was saved', () => {
  const file = fc.record({
    fields: fc.dictionary(
      fc.stringMatching(/^[a-z][a-z_]{0,12}$/),
      fc.array(words, { minLength: 1, maxLength: 3 }),
    ),
    mark: fc.constantFrom('', '\uFEFF'),
    preamble: fc.array(fc.constantFrom('', '  ', '# -*- coding: utf-8 -*-', '# title: no')),
    quotes: fc.constantFrom('"""', "'''"),
    newline: fc.constantFrom('\n', '\r\n', '\r'),
    margin: fc.constantFrom('', '    ', '\t'),
    hang: fc.constantFrom('', '  '),
    gap: fc.constantFrom([], ['']),
  });
  fc.assert(
    fc.property(file, ({ fields, mark, preamble, quotes, newline, margin, hang, gap }) => {
      const lines = Object.entries(fields).flatMap(([key, [first, ...rest]]) => [
        `${margin}${key}: ${first}`,
        ...rest.map((line) => margin + hang + line),
        ...gap,
      ]);
      const source = mark + [...preamble, quotes, ...lines, quotes, 'x: int = 1'].join(newline);

      expect(Object.entries(parseFrontmatter(source))).toEqual(
        Object.entries(fields).map(([key, value]) => [key, value.join('\n')]),
      );
    }),
    seeded,
  );
});

test('any text at all gives trimmed values under lower-case keys', () => {
  const piece = fc.constantFrom('"""', "'''", '\n', '\r', ':', ' ', '#', 'Key', '__proto__', '//');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      for (const [key, value] of Object.entries(parseFrontmatter(`"""${pieces.join('')}"""`))) {
        expect([key, value]).toEqual([key.toLowerCase(), value.trim()]);
      }
    }),
    seeded,
  );
});

test.each([
  ['"""title: One\n    author: Two"""', { title: 'One', author: 'Two' }],
  ['r"""\nTitle : One\n"""', { title: 'One' }],
  ['"""\nrequirements:\n- a\n- b>=1\n"""', { requirements: '- a\n- b>=1' }],
  ['"""\nsee: this\nhttps://example.com\n"""', { see: 'this\nhttps://example.com' }],
  ['"""\nchanges:\n  fixed: a bug\nversion: 2\n"""', { changes: 'fixed: a bug', version: '2' }],
  ['"""\ntitle: One\n\nSome prose.\n"""', { title: 'One' }],
  ['import re\nPROMPT = """\ntitle: no\n"""', {}],
  ['"""\ntitle: never closed', {}],
  ['', {}],
])('reads %j', (source, fields) => {
  expect(parseFrontmatter(source)).toEqual(fields);
});

test.each(['0.13.3', '0.9.10', '0.5', 'v0.6.0', '>= 0.4.0', '', 'any'])('runs for %j', (level) => {
  expect(() => requireCompatible({ required_open_webui_version: level })).not.toThrow();
});

test.each(['0.13.4', '0.100.0', '1', '">=0.14"'])('refuses what needs %j', (level) => {
  expect(() => requireCompatible({ required_open_webui_version: level })).toThrow('up to 0.13.3');
});
