import { isObject, type JsonObject, mapValues, withoutNulls } from '@penstock/protocol';

import {
  FIELD_NAME,
  masked,
  member,
  PLACEHOLDER,
  secretsIn,
  Shape,
  unmasked,
} from '../../secrets/index.ts';

/** A plugin's `Valves` or `UserValves` class, by way of its JSON Schema. */
export class ValveSchema {
  private readonly shape: Shape;
  private readonly fields: JsonObject;

  constructor(private readonly schema: JsonObject | null) {
    this.shape = Shape.of(schema);
    // A class that refers to itself is described among its own definitions.
    const name = String(schema?.['$ref']).split('/').at(-1);
    this.fields = fieldsOf(member(schema?.['$defs'], name) ?? schema);
  }

  /** The methods that selects name in place of a list of options. */
  optionMethods(): string[] {
    const named = Object.values(this.fields).map((field) =>
      member(member(field, 'input'), 'options'),
    );
    return [...new Set(named.filter((options) => typeof options === 'string'))];
  }

  /** For forms: the schema with those methods' `options`, and without secrets as defaults or examples. */
  spec(options: JsonObject = {}): JsonObject | null {
    const { schema } = this;
    if (!schema) return null;
    const definitions = isObject(schema['$defs']) && {
      $defs: mapValues(schema['$defs'], (model) => this.forForms(model, options)),
    };
    return { ...this.forForms(schema, options), ...definitions };
  }

  /** Values that an earlier version left behind are not shown: nothing says which are secret. */
  show(values: JsonObject): JsonObject {
    const isOpen = Boolean(this.schema?.['additionalProperties']);
    const known = Object.entries(values).filter(([key]) => isOpen || member(this.fields, key));
    return masked(Object.fromEntries(known), this.shape);
  }

  /** Changes only the valves that the form names. Null returns one to its default. */
  apply(form: JsonObject, stored: JsonObject): JsonObject {
    const changes = Object.entries(form).flatMap(([name, value]): [string, unknown][] => {
      const key = this.keyOf(name);
      const [current, shape] = [this.valueOf(key, stored), this.shape.field(key)];
      if (value !== PLACEHOLDER) return [[key, unmasked(value, current, shape, key)]];
      // A secret default that is posted back stays a default, and follows the source.
      return shape.isSecret(current) || shape.isSecret(value) ? [] : [[key, value]];
    });
    return withoutNulls({ ...stored, ...Object.fromEntries(changes) });
  }

  /** What is stored for a valve, or else its default. */
  valueOf(name: string, stored: JsonObject): unknown {
    const key = this.keyOf(name);
    return member(stored, key) ?? member(member(this.fields, key), 'default');
  }

  /** The defaults that stored values have taken the place of. */
  overriddenDefaults(stored: JsonObject): unknown[] {
    return Object.keys(stored).map((name) => this.valueOf(name, {}));
  }

  /** Those that are stored, and those that the source has as defaults. */
  secrets(stored: JsonObject): string[] {
    const definitions = this.schema?.['$defs'];
    const models = [this.schema, ...Object.values(isObject(definitions) ? definitions : {})];
    const defaults = models.filter(isObject).flatMap((model) => {
      const values = mapValues(fieldsOf(model), (field) => member(field, 'default'));
      return secretsIn(values, Shape.of(model, this.schema));
    });
    return [...secretsIn(stored, this.shape), ...defaults];
  }

  /** An aliased valve answers to both its names, and is stored under the alias. */
  private keyOf(name: string): string {
    if (member(this.fields, name)) return name;
    const keys = Object.keys(this.fields);
    return keys.find((key) => member(this.fields[key], FIELD_NAME) === name) ?? name;
  }

  private forForms(model: unknown, options: JsonObject): JsonObject {
    if (!isObject(model)) return {};
    if (!model['properties']) return model;
    const shape = Shape.of(model, this.schema);
    const properties = mapValues(fieldsOf(model), (field, name) => {
      if (!isObject(field)) return field;
      const shown = mapValues(field, (value, keyword) =>
        keyword === 'default' || keyword === 'examples' ? masked(value, shape.field(name)) : value,
      );
      const { input } = field;
      const listed =
        isObject(input) &&
        typeof input['options'] === 'string' &&
        member(options, input['options']);
      if (listed) shown['input'] = { ...input, options: listed };
      if (takesText(field) && shape.field(name).isSecret(PLACEHOLDER)) shown['writeOnly'] = true;
      return shown;
    });
    return { ...model, properties };
  }
}

function takesText(field: JsonObject): boolean {
  return [field, field['anyOf']].flat().some((branch) => member(branch, 'type') === 'string');
}

function fieldsOf(model: unknown): JsonObject {
  const fields = member(model, 'properties');
  return isObject(fields) ? fields : {};
}
