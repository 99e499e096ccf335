import { expect, test } from 'vitest';

import { entriesIn } from './plugin-files.ts';

const dice = { id: 'dice', name: 'Dice', content: 'class Tools: ...' };

test.each([
  [dice],
  [[dice]],
  [[{ tool: dice }]],
  [{ function: { ...dice, access_control: null } }],
])('reads the export %j, without its sharing', (document) =>
  expect(entriesIn('export.JSON', JSON.stringify(document))).toEqual([dice]),
);

test('names a source after its file', () => {
  expect(entriesIn('2nd Previsão (1).py', 'code')).toEqual([
    { id: '_2nd_previsão_1', name: '2nd Previsão (1)', content: 'code' },
  ]);
});
