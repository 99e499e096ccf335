import { readdirSync, readFileSync } from 'node:fs';

import type { Target } from './targets/target.ts';

/** Linux reports CPU time in hundredths of a second, whatever the kernel's own tick. */
const MS_PER_TICK = 10;

interface Process {
  pid: number;
  parent: number;
  program: string;
  cpuMs: number;
}

/**
 * The CPU time that these processes and all their descendants have used so far, by name. A child
 * that runs another program is listed apart, and one that has exited counts towards its parent.
 */
export function cpuTimes(roots: Target['processes']): Map<string, number> {
  const times = new Map<string, number>();
  for (const [name, family] of familiesOf(roots)) {
    for (const { program, cpuMs } of family) {
      const label = program === family[0]!.program ? name : `${name}/${program}`;
      times.set(label, (times.get(label) ?? 0) + cpuMs);
    }
  }
  return times;
}

/** The ids of these processes and all their descendants. */
export function descendants(roots: Target['processes']): number[] {
  return familiesOf(roots).flatMap(([, family]) => family.map(({ pid }) => pid));
}

export function proportionalSetSizeMb(pid: number): number {
  return Number(/^Pss:\s+(\d+)/m.exec(readProc(pid, 'smaps_rollup'))?.[1] ?? 0) / 1024;
}

function familiesOf(roots: Target['processes']): [name: string, family: Process[]][] {
  const all = readdirSync('/proc').flatMap((entry) => (/^\d+$/.test(entry) ? read(entry) : []));
  const family = (head: Process): Process[] => [
    head,
    ...all.filter(({ parent }) => parent === head.pid).flatMap(family),
  ];
  return roots.map(({ name, pid }) => {
    const root = all.find((candidate) => candidate.pid === pid);
    if (!root) throw new Error(`${name} is no longer running.`);
    return [name, family(root)];
  });
}

function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch (error) {
    // It exited after the folder was listed.
    if (/ENOENT|ESRCH/.test(String(error))) return '';
    throw error;
  }
}

function read(pid: string): Process[] {
  const stat = readProc(pid, 'stat');
  if (!stat) return [];
  // See proc_pid_stat(5). The program's name may itself hold spaces and brackets.
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ');
  const ticks = fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
  const program = stat.slice(stat.indexOf('(') + 1, nameEnd);
  return [{ pid: Number(pid), parent: Number(fields[1]), program, cpuMs: ticks * MS_PER_TICK }];
}
