import { expect, test } from 'vitest';

import { PLACEHOLDER } from '../secrets/index.ts';
import { formOf, withEnvironment, withForm } from './connection-edits.ts';

const list = {
  isEnabled: true,
  providers: [
    { id: '1', url: 'http://a', key: 'key of a', config: {} },
    { id: '2', url: 'http://b', key: 'team key', config: { prefix_id: 'team' } },
    { id: '3', url: 'http://b', key: 'lab key', config: { prefix_id: 'lab' } },
  ],
};

test('the form as read, posted back, changes nothing', () => {
  expect(withForm(list, formOf(list))).toEqual(list);
});

test('keys follow their connections when others are removed or moved', () => {
  const { providers } = withForm(list, {
    OPENAI_API_BASE_URLS: ['http://b', 'http://a'],
    OPENAI_API_KEYS: [PLACEHOLDER, PLACEHOLDER],
    OPENAI_API_CONFIGS: { 0: { prefix_id: 'lab' } },
  });
  expect(providers).toEqual([list.providers[2], list.providers[0]]);
});

test('of two connections that differ only in their keys, the one that stays keeps its own', () => {
  const twins = {
    ...list,
    providers: list.providers.slice(1).map((one) => ({ ...one, config: {} })),
  };
  const { providers } = withForm(twins, {
    OPENAI_API_BASE_URLS: ['http://b'],
    OPENAI_API_KEYS: [PLACEHOLDER],
    OPENAI_API_CONFIGS: { 0: formOf(twins).OPENAI_API_CONFIGS![1]! },
  });
  expect(providers).toEqual([twins.providers[1]]);
});

test.each([[[PLACEHOLDER]], [[]]])('a changed URL is refused with the keys %j', (keys) => {
  const form = { OPENAI_API_BASE_URLS: ['http://elsewhere'], OPENAI_API_KEYS: keys };
  expect(() => withForm(list, form)).toThrow('send its key again');
});

test('a changed environment repoints its own connection, and takes no key along', () => {
  const seeded = { ...list, environment: { url: 'http://a', key: 'key of a' } };
  const { providers } = withEnvironment(seeded, { url: 'http://c', key: '' });
  expect(providers).toEqual([
    { id: '1', url: 'http://c', key: '', config: {} },
    ...list.providers.slice(1),
  ]);
});
