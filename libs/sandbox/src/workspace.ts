import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import path from 'node:path';

import type { Launch } from './contract.ts';

/** The folders that a command may write, by their real paths, and the environment it starts in. */
export interface Workspace {
  data: string;
  temporary: string;
  writable: string[];
  env: Record<string, string>;
}

export function makeWorkspace(request: Launch, parent: string): Workspace {
  const data = makeFolder(request.dataDir);
  const others = (request.writable ?? []).map(makeFolder);
  const temporary = mkdtempSync(path.join(makeFolder(parent), 'tmp-'));
  const defaults = { PATH: '/usr/local/bin:/usr/bin:/bin', LANG: 'C.UTF-8' };
  const env = { ...defaults, ...request.env, DATA_DIR: data, HOME: temporary, TMPDIR: temporary };
  return { data, temporary, writable: [data, temporary, ...others], env };
}

export function isWithin(file: string, folder: string): boolean {
  return path.join(file, '/').startsWith(path.join(folder, '/'));
}

function makeFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return realpathSync(folder);
}
