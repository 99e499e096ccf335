import { isObject, type JsonObject } from '@penstock/protocol';
import { credentialsIn, isSecretName } from '@penstock/secrets';

/** Pydantic keys an aliased field by its alias. The host adds the field's own name under this. */
export const FIELD_NAME = 'x-field-name';

/** What a JSON Schema, and the names that lead there, say about one place in a document. */
export class Shape {
  /** Every schema that may apply here, with references and unions spread out. */
  private readonly schemas = new Set<JsonObject>();
  private readonly holdsSecrets: boolean;

  private constructor(
    private readonly definitions: unknown,
    schemas: unknown[],
    isNamedSecret: boolean,
  ) {
    for (const schema of schemas) this.spread(schema);
    this.holdsSecrets = isNamedSecret || [...this.schemas].some(declaresSecret);
  }

  /** Without a schema, names and values alone decide what is secret. */
  static of(schema: JsonObject | null, root: JsonObject | null = schema): Shape {
    return new Shape(root?.['$defs'], [schema], false);
  }

  field(name: string): Shape {
    const schemas = [...this.schemas].map(
      (schema) => member(schema['properties'], name) ?? schema['additionalProperties'],
    );
    return new Shape(this.definitions, schemas, this.holdsSecrets || isSecretName(name));
  }

  item(): Shape {
    const schemas = [...this.schemas].flatMap((schema) => [schema['items'], schema['prefixItems']]);
    return new Shape(this.definitions, schemas.flat(), this.holdsSecrets);
  }

  /** An empty string is not, so that a reader can tell a key that is unset. */
  isSecret(value: unknown): value is string {
    if (typeof value !== 'string' || value === '') return false;
    return this.holdsSecrets || credentialsIn(value).length > 0;
  }

  private spread(schema: unknown): void {
    if (!isObject(schema) || this.schemas.has(schema)) return;
    this.schemas.add(schema);
    const { $ref, anyOf, oneOf, allOf } = schema;
    const target = typeof $ref === 'string' && member(this.definitions, $ref.split('/').at(-1));
    for (const next of [target, anyOf, oneOf, allOf].flat()) this.spread(next);
  }
}

export function member(object: unknown, name = ''): unknown {
  return isObject(object) && Object.hasOwn(object, name) ? object[name] : undefined;
}

function declaresSecret(schema: JsonObject): boolean {
  const fieldName = schema[FIELD_NAME];
  return (
    [schema['format'], schema['type'], member(schema['input'], 'type')].includes('password') ||
    (typeof fieldName === 'string' && isSecretName(fieldName))
  );
}
