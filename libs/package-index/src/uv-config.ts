import { existsSync } from 'node:fs';
import path from 'node:path';

import { StartupError } from '@penstock/settings';
import { parse, TomlError } from 'smol-toml';
import { z } from 'zod';

import { configHome, isOn, readIfPresent, systemConfigFolders, type Variables } from './files.ts';

const list = z.array(z.string());
const options = z
  .object({
    index: z.array(
      z.object({
        url: z.string(),
        name: z.string().optional(),
        default: z.boolean().optional(),
        explicit: z.boolean().optional(),
        format: z.string().optional(),
      }),
    ),
    'index-url': z.string(),
    'extra-index-url': list,
    'find-links': list,
    'no-index': z.boolean(),
    'allow-insecure-host': list,
    'no-build': z.boolean(),
    'index-strategy': z.string(),
    'exclude-newer': z.coerce.string(),
    prerelease: z.string(),
  })
  .partial();
export type UvOptions = z.infer<typeof options>;

/** What the system's and the user's uv.toml say, or else the one that `UV_CONFIG_FILE` names. */
export function uvOptions(env: Variables): UvOptions {
  return configFiles(env)
    .map(read)
    .reduce(
      (low, high) => ({ ...low, ...high, index: [...(high.index ?? []), ...(low.index ?? [])] }),
      {},
    );
}

/** Later ones win. */
function configFiles(env: Variables): string[] {
  if (env['UV_CONFIG_FILE']) return [env['UV_CONFIG_FILE']];
  if (isOn(env['UV_NO_CONFIG'])) return [];
  const inside = (folder: string): string => path.join(folder, 'uv', 'uv.toml');
  const system = [...systemConfigFolders(env), '/etc'].map(inside).filter(existsSync);
  return [...system.slice(0, 1), inside(configHome(env))];
}

function read(file: string): UvOptions {
  try {
    const { pip, ...general } = options
      .extend({ pip: options.optional() })
      .parse(parse(readIfPresent(file)));
    return { ...general, ...pip };
  } catch (error) {
    if (error instanceof z.ZodError) throw new StartupError(`${file}: ${z.prettifyError(error)}`);
    // The parser's own message quotes the line, which may hold a password.
    if (error instanceof TomlError)
      throw new StartupError(`${file}: bad TOML, line ${error.line}.`);
    throw error;
  }
}
