import type { JsonObject } from '@penstock/protocol';
import { z } from 'zod';

/** How models and forms commonly misstate a value, by the type that was expected. */
const REPAIRS: Record<string, (given: unknown) => unknown> = {
  number: (given) => (typeof given === 'string' && given.trim() ? Number(given) : given),
  boolean: (given) => (given === 'true' || given === 'false' ? given === 'true' : given),
  string: (given) => (typeof given === 'number' ? String(given) : given),
};

/** What may be given for a schema, as opposed to what it turns that into. */
export function jsonSchemaOf(schema: z.ZodType): JsonObject {
  const { $schema, ...described } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    // zod states the range of safe integers on each one, which tells a model nothing.
    override({ jsonSchema }) {
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return described;
}

/** Takes `"3"` for 3, and null for a value that was left out. Repairs `given` in place. */
export function parseLeniently(
  schema: z.ZodType,
  given: JsonObject,
): z.ZodSafeParseResult<unknown> {
  const first = schema.safeParse(given);
  if (first.success) return first;
  for (const issue of first.error.issues) repair(given, issue);
  return schema.safeParse(given);
}

export function problemsIn({ issues }: z.ZodError): string {
  return issues.map(({ path, message }) => `${path.join('.') || 'all'}: ${message}`).join('; ');
}

function repair(root: JsonObject, issue: z.core.$ZodIssue): void {
  const path = issue.path.map(String);
  const key = path.pop();
  const owner = path.reduce((parent, step) => Object(parent[step]) as JsonObject, root);
  if (key === undefined || !Object.hasOwn(owner, key)) return;
  const fix = issue.code === 'invalid_type' && REPAIRS[issue.expected];
  if (owner[key] === null) delete owner[key];
  else if (fix) owner[key] = fix(owner[key]);
}
