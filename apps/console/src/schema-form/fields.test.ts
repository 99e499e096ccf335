import { expect, test } from 'vitest';

import { draftOf, fieldsOf, type Schema, valueOf } from './fields.ts';

const fieldOf = (schema: Schema) =>
  fieldsOf({
    properties: { one: schema },
    $defs: { Unit: { type: 'string', enum: ['m', 'ft'] }, Loop: { $ref: '#/$defs/Loop' } },
  })[0]!;

test.each<[string, Schema, unknown]>([
  ['switch', { type: 'boolean' }, false],
  ['number', { anyOf: [{ type: 'integer' }, { type: 'null' }] }, 0],
  ['number', { type: ['number', 'null'] }, 0.5],
  ['text', { type: 'string' }, ' Two\nlines'],
  ['text', { type: 'string', input: { type: 'select', options: 'a_method_that_failed' } }, 'a'],
  ['secret', { type: 'string', writeOnly: true }, '********'],
  ['select', { anyOf: [{ $ref: '#/$defs/Unit' }, { type: 'null' }] }, 'ft'],
  ['select', { type: 'integer', input: { options: [{ value: 2, label: 'Two' }] } }, 2],
  ['select', { oneOf: [{ const: 'a', title: 'A' }] }, 'a'],
  ['multiselect', { type: 'array', items: { $ref: '#/$defs/Unit' } }, ['m']],
  ['multiselect', { type: 'string', input: { type: 'multiselect', options: ['a', 'b'] } }, 'a,b'],
  ['lines', { type: 'array', items: { type: 'string' } }, ['a, b', 'c']],
  ['json', { type: 'object' }, { a: [1] }],
  ['json', { $ref: '#/$defs/Loop' }, 'text'],
])('%s for %j, which gives its value back unchanged', (control, schema, value) => {
  const field = fieldOf(schema);
  expect(field.control).toBe(control);
  expect(valueOf(field, draftOf(field, value))).toEqual(value);
});

test('a blank number is unset, and not zero', () => {
  expect(valueOf(fieldOf({ type: 'number' }), ' ')).toBeNull();
});
