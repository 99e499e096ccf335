import { readFileSync } from 'node:fs';

import { ifPresent, type ProcessState } from './processes.ts';

/** How /proc names a shared mapping that has no file. */
const SHARED_MAPPING = '/dev/zero (deleted)';

function read({ folder }: ProcessState, name: string): string | undefined {
  return ifPresent(() => readFileSync(`${folder}/${name}`, 'utf8'));
}

function bytes(text: string | undefined, field: string): number | undefined {
  const kilobytes = text && new RegExp(`^${field}:\\s+(\\d+) kB$`, 'm').exec(text)?.[1];
  return kilobytes ? Number(kilobytes) * 1024 : undefined;
}

/**
 * The memory that the kernel cannot take back. `rough` counts a page once for each process that
 * inherited it; `exact` shares it out, but is slow.
 */
export function privateBytes(members: ProcessState[], precision: 'rough' | 'exact'): number {
  return members.reduce((total, member) => {
    const status = read(member, 'status');
    const share = precision === 'exact' ? read(member, 'smaps_rollup') : undefined;
    const resident = bytes(share, 'Pss_Anon') ?? bytes(status, 'RssAnon') ?? 0;
    return total + resident + (bytes(status, 'VmSwap') ?? 0) + (bytes(status, 'VmPTE') ?? 0);
  }, 0);
}

export function holdsSharedMappings(members: ProcessState[]): boolean {
  return members.some((member) => read(member, 'maps')?.includes(SHARED_MAPPING) ?? true);
}
