import { isObject, type JsonObject } from '@penstock/protocol';

import { listIn, objectIn, type Spec, textIn } from './spec.ts';

/** A schema is written out in full if that takes no more parts than this, and else less deep. */
const MAX_PARTS = 1500;
const DEPTHS = [24, 8, 5, 3, 2, 1, 0];

const PLAIN_KEYWORDS = `
  type description enum const default format pattern required multipleOf
  minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength
  minItems maxItems uniqueItems minProperties maxProperties contentMediaType contentEncoding`
  .trim()
  .split(/\s+/);
const TYPES = new Set(['string', 'number', 'integer', 'boolean', 'array', 'object', 'null']);

class TooLarge extends Error {}

/** A request's schema as plain JSON Schema, without references, which many providers refuse. */
export function inlined(spec: Spec, schema: unknown): JsonObject {
  for (const depth of DEPTHS) {
    try {
      return new Inliner(spec).write(schema, depth);
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
    }
  }
  return {};
}

class Inliner {
  private parts = 0;
  private readonly ancestors = new Set<unknown>();

  constructor(private readonly spec: Spec) {}

  write(schema: unknown, depth: number): JsonObject {
    if (++this.parts > MAX_PARTS) throw new TooLarge();
    if (!isObject(schema)) return {};
    // Only a schema that contains itself is cut. One that merely appears twice is written twice.
    if (this.ancestors.has(schema)) return outlineOf(schema);
    this.ancestors.add(schema);
    const referred = typeof schema.$ref === 'string' ? [this.spec.target(schema.$ref)] : [];
    const bases = [...referred, ...listIn(schema.allOf)].map((base) => this.write(base, depth));
    const own = depth > 0 ? this.structure(schema, depth) : outlineOf(schema);
    this.ancestors.delete(schema);
    return tidied([...bases, own].reduce(merged), schema.nullable === true);
  }

  private structure(schema: JsonObject, depth: number): JsonObject {
    const inner = (part: unknown): JsonObject => this.write(part, depth - 1);
    const written = keywordsOf(schema);
    if (isObject(schema.properties)) {
      const fields = Object.entries(schema.properties);
      written.properties = Object.fromEntries(fields.map(([name, field]) => [name, inner(field)]));
    }
    const { items, prefixItems, additionalProperties: others } = schema;
    if (isObject(items)) written.items = inner(items);
    if (Array.isArray(prefixItems)) written.prefixItems = prefixItems.map(inner);
    if (others !== undefined)
      written.additionalProperties = isObject(others) ? inner(others) : !!others;
    for (const choice of ['oneOf', 'anyOf']) {
      if (listIn(schema[choice]).length > 0) written[choice] = listIn(schema[choice]).map(inner);
    }
    return written;
  }
}

function outlineOf(schema: JsonObject): JsonObject {
  const { required: _, ...outline } = keywordsOf(schema);
  return schema.properties ? { type: 'object', ...outline } : outline;
}

/** In the spelling of today's JSON Schema. */
function keywordsOf(schema: JsonObject): JsonObject {
  const kept: JsonObject = {};
  for (const keyword of PLAIN_KEYWORDS) if (keyword in schema) kept[keyword] = schema[keyword];
  if (schema.readOnly === true) kept.readOnly = true;
  if (kept.type === 'file') Object.assign(kept, { type: 'string', format: 'binary' });
  if (![kept.type].flat().every((type) => TYPES.has(textIn(type)))) delete kept.type;
  if (!Array.isArray(kept.required)) delete kept.required;
  for (const [bound, exclusive] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const) {
    const isExclusive = kept[exclusive];
    if (typeof isExclusive !== 'boolean') continue;
    delete kept[exclusive];
    if (!isExclusive || !(bound in kept)) continue;
    kept[exclusive] = kept[bound];
    delete kept[bound];
  }
  return kept;
}

function merged(first: JsonObject, second: JsonObject): JsonObject {
  const both = { ...first, ...second };
  if (first.required && second.required) {
    both.required = [...new Set([...listIn(first.required), ...listIn(second.required)])];
  }
  if (isObject(first.items) && isObject(second.items))
    both.items = merged(first.items, second.items);
  if (isObject(first.properties) && isObject(second.properties)) {
    const earlier = first.properties;
    const later = Object.entries(second.properties).map(([name, field]) => [
      name,
      merged(objectIn(earlier[name]), objectIn(field)),
    ]);
    both.properties = { ...earlier, ...Object.fromEntries(later) };
  }
  return both;
}

/** A request holds no read-only field, and providers want every array to have `items`. */
function tidied(schema: JsonObject, isNullable: boolean): JsonObject {
  if (isObject(schema.properties)) {
    const fields = Object.entries(schema.properties);
    const isWritable = ([, field]: [string, unknown]): boolean => !objectIn(field).readOnly;
    const readOnly = new Set(fields.filter((field) => !isWritable(field)).map(([name]) => name));
    schema.type ??= 'object';
    schema.properties = Object.fromEntries(fields.filter(isWritable));
    schema.required &&= listIn(schema.required).filter((name) => !readOnly.has(textIn(name)));
    if (!schema.required) delete schema.required;
  }
  if ([schema.type].flat().includes('array')) schema.items ??= {};
  if (isNullable && typeof schema.type === 'string') schema.type = [schema.type, 'null'];
  return schema;
}
