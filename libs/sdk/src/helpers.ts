import { z } from 'zod';

/** Throw it to turn a request down with an HTTP status of your choice. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

/** A valve that reads back masked, and is scrubbed from errors, tool results and logs. */
export function secret(): z.ZodString {
  return z.string().meta({ format: 'password' });
}
