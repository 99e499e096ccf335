import { storableJson } from '@penstock/db';
import {
  Fault,
  isObject,
  type JsonObject,
  parsedJson,
  type ToolSpec,
  withoutNulls,
} from '@penstock/protocol';
import { z } from 'zod';

import type { Requester } from '../identity/caller.ts';
import type { CallContext } from '../turns/tools/tool-source.ts';
import type { BuiltInPolicy } from './built-in-policies.ts';

/** One call, by a user as they stand in this round. */
export interface Call extends Requester, Pick<CallContext, 'sessions' | 'listener' | 'detail'> {
  policy: BuiltInPolicy;
  /** Aborts with a `Fault`, when the turn ends or the deadline passes. */
  signal: AbortSignal;
}

export interface BuiltInTool {
  name: string;
  spec(): ToolSpec;
  /** Resolves to what the model reads, as JSON. */
  run(json: string, call: Call): Promise<unknown>;
}

/** The model is shown the same schema that its arguments are checked against. */
export function tool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  run: (given: z.output<z.ZodObject<Shape>>, call: Call) => Promise<unknown>,
): BuiltInTool {
  const schema = z.object(shape);
  let spec: ToolSpec | undefined;
  return {
    name,
    spec: () => (spec ??= { name, description, parameters: parametersOf(schema) }),
    run: async (json, call) => {
      const given = parsedJson(json.trim() || '{}');
      if (!isObject(given))
        throw new Fault('invalid_arguments', 'The arguments are no JSON object.');
      const { data, error } = schema.safeParse(withoutNulls(storableJson(given)));
      if (error) throw new Fault('invalid_arguments', z.prettifyError(error));
      return run(data, call);
    },
  };
}

/** Models send numbers as strings, and ask for more than there is room for. */
export function amount(usual: number, most: number): z.ZodType<number> {
  return z.coerce
    .number()
    .int()
    .min(1)
    .default(usual)
    .transform((asked) => Math.min(asked, most));
}

export const offset = z.coerce
  .number()
  .int()
  .min(0)
  .max(2 ** 31 - 1);

/** Bounds and nulls cost tokens in every request, and some providers refuse them. */
function parametersOf(schema: z.ZodType): JsonObject {
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, {
    io: 'input',
    override: ({ jsonSchema: node }) => {
      if (node.anyOf?.at(-1)?.type === 'null')
        Object.assign(node, node.anyOf[0], { anyOf: undefined });
      for (const bound of ['minimum', 'maximum', 'minLength', 'maxLength']) delete node[bound];
    },
  });
  return JSON.parse(JSON.stringify(parameters)) as JsonObject;
}
