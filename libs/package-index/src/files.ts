import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';

export type Variables = NodeJS.ProcessEnv;

export function readIfPresent(file: string): string {
  return existsSync(file) ? readFileSync(file, 'utf8').replace(/^\uFEFF/, '') : '';
}

export function configHome({ XDG_CONFIG_HOME, HOME = '' }: Variables): string {
  return XDG_CONFIG_HOME ?? path.join(HOME, '.config');
}

export function systemConfigFolders({ XDG_CONFIG_DIRS = '/etc/xdg' }: Variables): string[] {
  return XDG_CONFIG_DIRS.split(':');
}

export function isOn(value: string | undefined): boolean {
  return /^(1|true|yes|on)$/i.test(value ?? '');
}
