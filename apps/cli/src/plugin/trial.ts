import { policyChoices } from '@penstock/api/hosting';
import { isObject, jsonObject, parsedJson } from '@penstock/protocol';
import { StartupError } from '@penstock/settings';
import { z } from 'zod';

const objectAsText = z
  .string()
  .refine((text) => isObject(parsedJson(text)), 'Expected a JSON object');

/** One call that an author asks for. */
const trial = z.object({
  entry: z.string().nullish(),
  /** Kept as text, as a model's arguments are, so that large integers stay exact. */
  args: objectAsText.default('{}'),
  message: z.string().default('Hello'),
  valves: jsonObject.default({}),
  userValves: jsonObject.default({}),
  user: z.looseObject({ id: z.string().optional() }).default({}),
  policy: policyChoices.default({}),
  answers: z.array(z.unknown()).default([]),
});
export type Trial = z.infer<typeof trial>;

export function readTrial(given: object): Trial {
  const { data, error } = trial.safeParse(given);
  if (error) throw new StartupError(`Invalid options:\n${z.prettifyError(error)}`);
  return data;
}
