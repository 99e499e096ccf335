import { Fault, type JsonObject, withoutNulls } from '@penstock/protocol';
import type { z } from 'zod';

import { jsonSchemaOf, parseLeniently, problemsIn } from './schemas.ts';

const SHORTEST_HIDDEN = 4;

/** A plugin's `valves` or `userValves`. No error from here repeats a value. */
export class ValveSet {
  constructor(
    private readonly title: string,
    private readonly model: z.ZodType | undefined,
  ) {}

  schema(): JsonObject | null {
    return this.model ? { title: this.title, ...jsonSchemaOf(this.model) } : null;
  }

  build(values: JsonObject): unknown {
    return this.model ? this.validate(this.model, withoutNulls(values)) : {};
  }

  /** Gives the values that were supplied, since what a transform makes of them may not be JSON. */
  check(values: JsonObject): JsonObject {
    if (!this.model) throw new Fault('invalid_valves', `The plugin has no ${this.title}.`);
    const given = withoutNulls(values);
    this.validate(this.model, given);
    const { shape } = this.model as z.ZodObject;
    return Object.fromEntries(Object.entries(given).filter(([key]) => Object.hasOwn(shape, key)));
  }

  private validate(model: z.ZodType, given: JsonObject): unknown {
    let problems: string;
    try {
      const { data, error } = parseLeniently(model, given);
      if (!error) return data;
      problems = without(given, problemsIn(error));
    } catch {
      problems = 'a validator threw an error';
    }
    throw new Fault('invalid_valves', `${this.title} are unset or invalid. ${problems}`);
  }
}

/** A validator's own message may quote what it refused. */
function without(value: unknown, message: string): string {
  if (typeof value === 'object' && value !== null) {
    return Object.values(value).reduce<string>((text, item) => without(item, text), message);
  }
  const text = String(value);
  return text.length < SHORTEST_HIDDEN ? message : message.replaceAll(text, '***');
}
