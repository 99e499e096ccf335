import { Fault } from '@penstock/protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import {
  BaseSet,
  declaredRequirements,
  formatLock,
  formatRequirement,
  parseLock,
  parseRequirement,
} from './index.ts';

const read = (field: string) => declaredRequirements(field).map(formatRequirement);
const HASH = `--hash=sha256:${'a'.repeat(64)}`;

test.each([
  ['', []],
  ['None', []],
  ['[]', []],
  ['requests,Py_YAML , pandas,', ['requests', 'py-yaml', 'pandas']],
  ['pandas>=2, <3, numpy == 1.26.*', ['pandas>=2,<3', 'numpy==1.26.*']],
  ['pandas (>=2,!=2.1), a~=1.0rc1', ['pandas>=2,!=2.1', 'a~=1.0rc1']],
  ['psycopg[binary, pool]>=3, httpx[http2]', ['psycopg[binary,pool]>=3', 'httpx[http2]']],
  ['a; python_version in "3.11, 3.12", b', ['a; python_version in "3.11, 3.12"', 'b']],
  ["a>1 ; os_name != 'nt' and (extra == 'a-b')", ["a>1; os_name != 'nt' and (extra == 'a-b')"]],
  ['\n- a>=1  # for the maths\n- b, c\n* d', ['a>=1', 'b', 'c', 'd']],
  ['\na\n# a comment\nb', ['a', 'b']],
  ['a,\nb,\r\nc\nd==1', ['a', 'b', 'c', 'd==1']],
  ['["a>=1,<2", \'b[c]\']', ['a>=1,<2', 'b[c]']],
  ['[\n"a",\nb[c]]', ['a', 'b[c]']],
  ['asyncio, typing, JSON, open_webui>=0.5, a', ['a']],
  ['a\nUsage\nb==1', ['a']],
  ['a\n- Fast\n- Small', ['a']],
  ['\nThis tool tells the time.', []],
])('%j is read as %j', (field, expected) => {
  expect(read(field)).toEqual(expected);
});

test.each([
  ['--index-url https://example.com/simple', 'installer option'],
  ['a, -e .', 'installer option'],
  ['\n- a\n-r other.txt', 'installer option'],
  ['git+https://example.com/a.git', 'URL or a path'],
  ['a @ https://example.com/a.whl', 'URL or a path'],
  ['./a', 'URL or a path'],
  ['.', 'URL or a path'],
  ['a-1.0.tar.gz', 'URL or a path'],
  ['a --no-binary a', 'cannot be read'],
  ['a==1 --config-settings b=c', 'cannot be read'],
  ['a; os_name == "x" --no-index', 'cannot be read'],
  ['a; os_name == "x --no-index"', 'cannot be read'],
  ['a; os_name == "${HOME}"', 'cannot be read'],
  ['pip install a', 'cannot be read'],
  ['a=1', 'cannot be read'],
  ['a>=one', 'cannot be read'],
  ['a,'.repeat(5000), 'at most 8192'],
])('refusal %#: %.40s', (field, reason) => {
  expect(() => read(field)).toThrow(reason);
});

test('a refusal does not repeat a password', () => {
  expect(() => read('git+https://me:hunter2@example.com/a')).toThrow('"git+https://example.com/a"');
});

test('whatever is accepted is one line without options, and reads back the same', () => {
  const piece = fc.constantFrom(
    ...'a|b1|-|--x| |,|\n|- |[|]|(|)|;|"|#|>=|==|1.0|/|@|\\'.split('|'),
  );
  fc.assert(
    fc.property(fc.string({ unit: piece }), (field) => {
      let lines: string[] = [];
      try {
        lines = read(field);
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
      }
      for (const line of lines) {
        expect(line).not.toMatch(/(^|\s)-|[\n/@\\#]/);
        expect(formatRequirement(parseRequirement(line))).toBe(line);
      }
    }),
    { seed: 3, numRuns: 3000 },
  );
});

test.each([
  `--index-url https://example.com\na==1 ${HASH}`,
  `a @ https://example.com/a.whl ${HASH}`,
  `a>=1 ${HASH}`,
  `a==1.* ${HASH}`,
  `a==1 ${HASH} --no-binary a`,
  'a==1 --hash=md5:abc',
  'a==1',
])('a lock may not hold %j', (text) => {
  expect(() => parseLock(text)).toThrow('cannot be locked');
});

const base = new BaseSet();

test('a lock reads back as it was written', () => {
  expect(parseLock(formatLock(base.pins))).toEqual(base.pins);
});

test('the base set meets its own ranges, and only what it holds', () => {
  const unmet = (field: string) => declaredRequirements(field).filter((one) => !base.meets(one));
  expect(base.requirements.filter((one) => !base.meets(one))).toEqual([]);
  expect(unmet('Requests>=2, pydantic[email], typing_extensions, Pillow')).toEqual([]);
  expect(unmet('requests<2, httpx[http2], pandas, colorama')).toHaveLength(4);
});

test("a module's name stands for its package", () => {
  expect(declaredRequirements('yaml, PIL').map(({ name }) => name)).toEqual(['pyyaml', 'pillow']);
});
