import fc from 'fast-check';
import { expect, test } from 'vitest';

import { nameTools } from './tool-names.ts';

test('names are legal, distinct and stable, whatever the tools are called', () => {
  const text = fc.oneof(
    fc.constantFrom('a', 'a_a', 'x'.repeat(70)),
    fc.string({ unit: 'grapheme' }),
  );
  const property = fc.property(fc.array(fc.record({ owner: text, name: text })), (tools) => {
    const names = nameTools(tools, ['a']);
    for (const name of names) expect(name).toMatch(/^[A-Za-z_][\w-]{0,63}$/);
    expect(new Set([...names, 'a']).size).toBe(tools.length + 1);
    expect(nameTools(tools, ['a'])).toEqual(names);
  });
  fc.assert(property, { seed: 4 });
});

test('a tool keeps its name, and a later namesake gains its owner', () => {
  const tools = [
    { owner: 'crm', name: 'search' },
    { owner: 'wiki', name: 'search' },
    { owner: 'rh', name: 'férias' },
  ];
  expect(nameTools(tools)).toEqual(['search', 'wiki_search', 'ferias']);
});
