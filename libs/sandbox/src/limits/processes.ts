import { readdirSync, readFileSync } from 'node:fs';

const MILLISECONDS_PER_TICK = 10;

export interface ProcessState {
  pid: number;
  group: number;
  threads: number;
  /** With that of the children it has waited for. */
  cpuMs: number;
  /** Its folder in /proc. */
  folder: string;
}

/** Undefined when the process has gone, or hides the file. */
export function ifPresent<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function readProcess(pid: number): ProcessState | undefined {
  return ifPresent(() => {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The fields of proc_pid_stat(5), from the third: the second is a name of the process's choice.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const field = (number: number): number => Number(fields[number - 3]);
    // Once the first thread has ended, only the others show the process's memory and files.
    const thread =
      fields[0] === 'Z'
        ? `/task/${readdirSync(`/proc/${pid}/task`).findLast((id) => Number(id) !== pid) ?? pid}`
        : '';
    return {
      pid,
      group: field(5),
      threads: field(20),
      cpuMs: (field(14) + field(15) + field(16) + field(17)) * MILLISECONDS_PER_TICK,
      folder: `/proc/${pid}${thread}`,
    };
  });
}

export function allProcesses(): ProcessState[] {
  const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
  return pids.flatMap((pid) => readProcess(pid) ?? []);
}

export function killGroup(group: number): void {
  ifPresent(() => process.kill(-group, 'SIGKILL'));
}
