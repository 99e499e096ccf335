import { homedir } from 'node:os';

import type { Variables } from './files.ts';
import { pipOptions } from './pip-config.ts';
import { type UvOptions, uvOptions } from './uv-config.ts';

/** All that the operator has told Python's installers. */
export interface Options {
  env: Variables;
  pip: Map<string, string>;
  uv: UvOptions;
}

export function optionsIn(variables: Variables): Options {
  const given = Object.entries(variables).filter(([, value]) => value);
  const env: Variables = { HOME: homedir(), ...Object.fromEntries(given) };
  return { env, pip: pipOptions(env), uv: uvOptions(env) };
}

export function words(...values: (string | string[] | undefined)[]): string[] {
  return values.flat().flatMap((value) => value?.match(/\S+/g) ?? []);
}
