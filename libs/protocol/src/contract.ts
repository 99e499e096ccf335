import { z } from 'zod';

/** A call's `params` go one way; any number of `item`s, then one `result`, come back. */
export interface Method {
  params: z.ZodType;
  item?: z.ZodType;
  /** Without a result, the method is a note: nothing comes back. */
  result?: z.ZodType;
  /** Under heavy traffic, the call and its result wait to travel with others. */
  unhurried?: true;
}

/** The methods that one side of a session serves. */
export type Methods = Record<string, Method>;

/** A session that a client opens with any one of a subject's servers. */
export interface Service<Server extends Methods = Methods, Client extends Methods = Methods> {
  name: string;
  server: Server;
  client: Client;
}

export const nothing = z.null();

const compiledSchemas = new WeakMap<z.ZodType, z.ZodType>();

/** The same schema as generated code, for one that is used on every chunk or turn. */
export function compiled<Schema extends z.ZodType>(schema: Schema): Schema {
  let code = compiledSchemas.get(schema);
  if (!code) compiledSchemas.set(schema, (code = z.compile(schema)));
  return code as Schema;
}
