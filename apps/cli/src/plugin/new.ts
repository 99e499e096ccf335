import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';

import { shippedPath, StartupError } from '@penstock/settings';

import { runOnce } from '../lifetime.ts';

const TEMPLATES = shippedPath('apps', 'cli', 'templates');

/** A template is a working plugin named `<kind>.<extension>`. */
export function createPlugin(given: string, kind: string): Promise<never> {
  return runOnce(async () => {
    const file = path.extname(given) ? given : `${given}.py`;
    const { dir, name, ext } = path.parse(path.resolve(file));
    const offered = (await readdir(TEMPLATES)).filter((one) => one.startsWith(`${kind}.`));
    if (!offered.includes(kind + ext)) {
      const extensions = offered.map((one) => path.extname(one)).join(' or ');
      throw new StartupError(`The name of a plugin's file ends in ${extensions}, not ${ext}.`);
    }
    const title = name.replace(/[^\p{L}\p{N}]+/gu, ' ').replace(/^./u, (one) => one.toUpperCase());
    const template = await readFile(path.join(TEMPLATES, kind + ext), 'utf8');
    try {
      await mkdir(dir, { recursive: true });
      await writeFile(file, template.replace(/title: .*/, `title: ${title}`), { flag: 'wx' });
    } catch (error) {
      throw new StartupError(`Cannot create ${file}. ${(error as Error).message}`);
    }
    const trial = kind === 'tool' ? `--args '{"name": "world"}'` : '--message Hello';
    console.log(`Created ${file}. Try it with:\n\n  penstock plugin run ${file} ${trial}`);
    return true;
  });
}
