import { readFile } from 'node:fs/promises';
import path from 'node:path';

import { jsonObject, policy } from '@penstock/protocol';
import { StartupError } from '@penstock/settings';
import { loadAll } from 'js-yaml';
import { glob } from 'tinyglobby';
import { z } from 'zod';

import { type Draft, findDrafts } from '../../plugin/drafts.ts';

const audience = z.union([z.literal('everyone'), z.array(z.string())]).default([]);
const setup = z.strictObject({
  name: z.string().optional(),
  active: z.boolean().default(true),
  global: z.boolean().default(false),
  /** Names of groups. */
  read: audience,
  write: z.array(z.string()).default([]),
  valves: jsonObject.default({}),
  policy: z.strictObject(policy.shape).partial().default({}),
});

/** A plugin as the folder wants it. */
export type Wish = Draft & z.infer<typeof setup>;

/** Reads the whole folder, so that a mistake in it stops the command before anything changes. */
export async function readWishes(folder: string): Promise<Wish[]> {
  const files = await glob('**/*.{yaml,yml}', {
    cwd: folder,
    ignore: '**/node_modules/**',
    caseSensitiveMatch: false,
  });
  const setups = new Map(
    files.map((file) => [stemOf(path.join(folder, file)), path.join(folder, file)]),
  );
  const wishes: Wish[] = [];
  for (const draft of await findDrafts(folder)) {
    if ('error' in draft) throw new StartupError(`${draft.path}: ${draft.error}`);
    const twin = wishes.find(({ id }) => id === draft.id);
    if (twin)
      throw new StartupError(`${twin.path} and ${draft.path} both give the id "${draft.id}".`);
    wishes.push({ ...draft, ...(await readSetup(setups.get(stemOf(draft.path)))) });
  }
  for (const wish of wishes) setups.delete(stemOf(wish.path));
  const [stray] = setups.values();
  if (stray) throw new StartupError(`${stray} has no plugin of that name beside it.`);
  return wishes;
}

function stemOf(file: string): string {
  return file.slice(0, -path.extname(file).length).toLowerCase();
}

async function readSetup(file: string | undefined): Promise<z.infer<typeof setup>> {
  try {
    const [document] = file ? loadAll(await readFile(file, 'utf8')) : [];
    return setup.parse(JSON.parse(JSON.stringify(document ?? {}), withVariables));
  } catch (error) {
    throw new StartupError(
      `${file}: ${error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message}`,
    );
  }
}

/** A whole value of `${NAME}` comes from the environment, which keeps secrets out of git. */
function withVariables(_key: string, value: unknown): unknown {
  const name = typeof value === 'string' ? /^\$\{(\w+)\}$/.exec(value)?.[1] : undefined;
  if (!name) return value;
  if (!process.env[name]) throw new Error(`The variable ${name} is not set.`);
  return process.env[name];
}
