import { expect, test } from 'vitest';

import { passwordMatches, storedHash } from './passwords.ts';

// Both were made in Python, of passwords with combining accents.
const BCRYPT = '$2b$04$zM8E26kgmLzaccE8/yBHa.HfP2ibzhwHk29FJAdBoLd9tze1OIjYe';
const ARGON2 =
  '$argon2id$v=19$m=65536,t=3,p=4$m6toMxUGgbsHwjpX88p/vA$F1s3Wv2yFrlnFTaSiuB4B87azEcjtLU/JCuL9iGgkN4';

test('an imported hash matches the password as it was typed, of which bcrypt read 72 bytes', async () => {
  expect(await passwordMatches('e\u0301'.repeat(30), storedHash.parse(BCRYPT))).toBe(true);
  expect(await passwordMatches('e\u0301'.repeat(23), BCRYPT)).toBe(false);
  expect(await passwordMatches('cafe\u0301', storedHash.parse(ARGON2))).toBe(true);
  expect(await passwordMatches('cafe', ARGON2)).toBe(false);
});

test.each(['plain', BCRYPT.replace('$04$', '$31$'), ARGON2.replace('65536', '6553600')])(
  '%s is not taken as a hash',
  (text) => expect(storedHash.safeParse(text).success).toBe(false),
);
