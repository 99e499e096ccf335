import { z } from 'zod';

/** A call's `params` go one way; any number of `item`s, then one `result`, come back. */
export interface Method {
  params: z.ZodType;
  item?: z.ZodType;
  /** Without a result, the method is a note: nothing comes back. */
  result?: z.ZodType;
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

/** What the API has already checked, and a worker only passes on. */
export const trusted = <Value>(): z.ZodType<Value> => z.custom<Value>();
