import { expect, test } from 'vitest';

import { presetsIn } from './preset-files.ts';

const guide = { id: 'guide', name: 'Guide', base_model_id: 'llama3', meta: {}, params: {} };

test.each([[guide], [[{ ...guide, access_control: null }]], [[{ id: 'guide', info: guide }]]])(
  'reads the export %j, without its sharing',
  (document) => expect(presetsIn(JSON.stringify(document))).toEqual([guide]),
);

test('refuses an export of plugins', () => {
  expect(() => presetsIn('[{"id": "dice", "name": "Dice", "content": ""}]')).toThrow(
    'Not a preset',
  );
});
