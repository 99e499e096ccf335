import type { z } from 'zod';

type Route<Body> = (...given: never[]) => Body | Promise<Body>;

export const responseSchemas = new Map<Route<unknown>, z.ZodType>();

/** Describes a route's answer in /openapi.json. The compiler holds the method to it. */
export function Returns<Schema extends z.ZodType>(schema: Schema) {
  return <Method extends Route<z.output<Schema>>>(
    _controller: object,
    _name: string,
    { value }: TypedPropertyDescriptor<Method>,
  ): void => void responseSchemas.set(value!, schema);
}
