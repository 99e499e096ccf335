import { isSecretName } from '@penstock/secrets';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { masked, PLACEHOLDER, secretsIn, unmasked } from './placeholders.ts';
import { Shape } from './shape.ts';

const byName = Shape.of(null);

test.each(
  `api_key API_KEY apiKey APIKey OPENAIAPIKEY apikey api_keys key api_token accessToken api_tokens
   client_secret password DB_PASSWD dsn SENTRY_DSN X-Api-Key Authorization api_key_2`.split(/\s+/),
)('%s is named like a secret', (name) => expect(isSecretName(name)).toBe(true));

test.each(
  `max_tokens MAX_TOKENS keyword keywords monkey tokenizer token_url token_limit secretary
   passthrough base_url`.split(/\s+/),
)('%s is not', (name) => expect(isSecretName(name)).toBe(false));

test('a URL is secret only if it holds credentials, which are then secrets by themselves', () => {
  const values = {
    database: 'postgres://crm:p%40ssword@db/crm',
    feed: 'https://example.com/feed?format=json&api_key=abcd1234',
    profile: 'https://example.com/@someone?max_tokens=5',
  };

  expect(masked(values, byName)).toEqual({ ...values, database: PLACEHOLDER, feed: PLACEHOLDER });
  expect(secretsIn(values, byName)).toEqual(expect.arrayContaining(['p@ssword', 'abcd1234']));
});

test('a password type is found through unions, references, lists and maps', () => {
  const login = { $ref: '#/$defs/Login' };
  const shape = Shape.of({
    properties: {
      many: { anyOf: [{ items: login }, { type: 'null' }] },
      named: { additionalProperties: login },
    },
    $defs: { Login: { properties: { pin: { format: 'password' }, next: login } } },
  });

  expect(masked({ many: [{ pin: 'a', next: { pin: 'b' } }], pin: 'c' }, shape)).toEqual({
    many: [{ pin: PLACEHOLDER, next: { pin: PLACEHOLDER } }],
    pin: 'c',
  });
  expect(secretsIn({ named: { x: { pin: 'd', user: 'e' } } }, shape)).toEqual(['d']);
});

test('whatever is read holds no secret, and posted back changes nothing', () => {
  const { value: document } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('', 'plain', 'other', 7, true, null, 'amqp://user:hidden@broker'),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.record(
        { host: tie('value'), token: fc.constantFrom('hidden-1', 'hidden-2'), more: tie('value') },
        { requiredKeys: [], noNullPrototype: true },
      ),
    ),
  }));
  fc.assert(
    fc.property(document, (stored) => {
      const read = masked(stored, byName);
      expect(JSON.stringify(read)).not.toContain('hidden');
      expect(unmasked(read, stored, byName, 'valve')).toEqual(stored);
    }),
    { seed: 20_252, numRuns: 500 },
  );
});

const [a, b] = [
  { host: 'a', token: 'of a' },
  { host: 'b', token: 'of b' },
];
const read = (host: string) => ({ host, token: PLACEHOLDER });

test.each([
  ['reordered', [read('b'), read('a')], [b, a]],
  ['shortened', [read('b')], [b]],
  ['extended', [{ host: 'c' }, read('a'), read('b')], [{ host: 'c' }, a, b]],
  ['edited in place', [read('a'), read('b2')], [a, { ...b, host: 'b2' }]],
])('secrets stay with their items when a list is %s', (_, posted, result) => {
  expect(unmasked(posted, [a, b], byName, 'servers')).toEqual(result);
});

test('a placeholder that could stand for either of two secrets is refused', () => {
  const keys = byName.field('keys');
  expect(() => unmasked([PLACEHOLDER], ['one', 'two'], keys, 'keys')).toThrow('keys[0]');
  expect(() => unmasked([read('b'), read('c')], [a, b], byName, 'to')).toThrow('to[1].token');
});

test('a nested secret is kept when left out, and removed by null', () => {
  expect(unmasked({ host: 'c' }, a, byName, 'server')).toEqual({ host: 'c', token: 'of a' });
  expect(unmasked({ host: 'c', token: null }, a, byName, 'server')).toEqual({ host: 'c' });
});
