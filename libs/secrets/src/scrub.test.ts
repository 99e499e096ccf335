import { execFileSync } from 'node:child_process';

import fc from 'fast-check';
import { expect, test } from 'vitest';

import { REDACTED, scrubber } from './scrub.ts';

const unit = fc.constantFrom(...Array.from('aZ09 /+=&%*~!()\'"\\\n\t:@é€😀'));
const secrets = fc.sample(fc.string({ unit, minLength: 4 }), { seed: 1, numRuns: 300 });

const PYTHON_SPELLINGS = `
import json, sys
from urllib.parse import quote, quote_plus
print(json.dumps([
    [repr(secret)[1:-1], repr('"' + secret)[2:-1], quote(secret), quote(secret, safe=""),
     quote_plus(secret), json.dumps(secret)[1:-1], json.dumps(json.dumps(secret)[1:-1])[1:-1]]
    for secret in json.loads(sys.stdin.buffer.read())
]))`;

test('a secret is removed in each spelling that Python or JavaScript gives it', () => {
  const input = JSON.stringify(secrets);
  const fromPython: string[][] = JSON.parse(
    execFileSync('python3', ['-c', PYTHON_SPELLINGS], { input, encoding: 'utf8' }),
  );

  for (const [index, secret] of secrets.entries()) {
    const json = JSON.stringify(secret).slice(1, -1);
    for (const spelling of [secret, json, encodeURIComponent(secret), ...fromPython[index]!]) {
      expect(scrubber([secret])(`<${spelling}>`), spelling).toBe(`<${REDACTED}>`);
    }
  }
});

test('secrets that overlap, contain each other or spell the marker leave nothing behind', () => {
  const scrub = scrubber(['abcdef', 'defghi', 'bcde', 'dact', 'xyxy']);
  expect(scrub('<abcdefghi> <abcdef> <xyxyxy>')).toBe(`<${REDACTED}> <${REDACTED}> <${REDACTED}>`);
});

test('keys and nested values are scrubbed, and the original is left alone', () => {
  const value = { list: [1, null, { hunter2: 'is hunter2' }], done: true };

  expect(scrubber(['hunter2'])(value)).toEqual({
    list: [1, null, { [REDACTED]: `is ${REDACTED}` }],
    done: true,
  });
  expect(value.list[2]).toEqual({ hunter2: 'is hunter2' });
});

test('a value without secrets is unchanged, and very short ones are not looked for', () => {
  const scrub = scrubber(['a long secret', 'a', '']);
  const property = fc.property(fc.jsonValue(), (value) => {
    expect(scrub(value)).toEqual(value);
  });
  fc.assert(property, { seed: 1 });
});
