import { z } from 'zod';

import type { Message } from './chat.ts';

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

/** A message's text, whether its content is a string or a list of parts. */
export function textOf(message: Message | undefined): string {
  const content = message?.content ?? '';
  if (typeof content === 'string') return content;
  return content.flatMap(({ text }) => (typeof text === 'string' ? text : [])).join('\n');
}
