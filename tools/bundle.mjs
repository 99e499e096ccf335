import { mkdir, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';

import { build } from 'rolldown';

import { root } from './checkout.mjs';

export async function bundle(out, options) {
  const folder = path.resolve(root, out);
  const common = { cwd: root, platform: 'node', tsconfig: 'tsconfig.json', write: false };
  const { output } = await build({ ...common, ...options });

  await mkdir(folder, { recursive: true });
  for (const { fileName, code } of output) {
    // Renamed into place, so that a server starting at the same moment never reads half a file.
    const draft = path.join(folder, `${fileName}.${process.pid}`);
    await writeFile(draft, code);
    await rename(draft, path.join(folder, fileName));
  }
}
