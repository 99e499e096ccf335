import { expect, test } from 'vitest';

import { concernsOf } from './concerns.ts';

test.each([
  ['chats.list', []],
  ['files.get', []],
  ['knowledge.search', []],
  ['memories.query', []],
  ['notes.save', []],
  ['models.list', ['over_granted']],
  ['notes.example:443', ['over_granted']],
])('a plugin that holds `user_data` and has used only %s raises %j', (used, raised) => {
  const record = {
    days: 90,
    isEstablished: true,
    isOwned: true,
    calls: 1,
    failures: 0,
    source: '',
  };
  const concerns = concernsOf({ ...record, egress: [], grants: ['user_data'], exercised: [used] });

  expect(concerns.map(({ type }) => type)).toEqual(raised);
});
