import { MEGABYTE } from '@penstock/settings';

import type { Limit, Limits } from '../contract.ts';
import { folderBytes, unnamedBytes } from './disk.ts';
import { holdsSharedMappings, privateBytes } from './memory.ts';
import { allProcesses, type ProcessState, readProcess } from './processes.ts';

/** The worker runs first, and when memory runs out, dies last. */
export const PRIORITY = { nice: 5, oomScore: 1000 };

const DEFAULT_THREADS = 512;
const THREAD_STACK_MB = 8;
const OPEN_FILES = 4096;
const DISK_INTERVAL_MS = 1000;
/** A group that has been still for this many inspections has its memory and disk left alone. */
const SETTLED = 15;
/** What carrying one call to the worker and back costs, charged to the sandbox. */
const QUESTION_MS = 0.5;
/** Unused CPU time is kept up to this much, so that a short burst is never slowed. */
const CPU_CREDIT_MS = 1000;
/** Only a group that escapes being paused can owe this much. */
const CPU_DEBT_MS = 30_000;

interface Controls {
  pause(): void;
  resume(): void;
  kill(limit: Limit): void;
}

interface Counts {
  processes: number;
  threads: number;
}

function count(members: ProcessState[]): Counts {
  const threads = members.reduce((total, member) => total + member.threads, 0);
  return { processes: members.length, threads };
}

/** Holds one process group to its limits. */
export class Allowance {
  private pids: number[];
  /** What the last count found, and what was allowed since. */
  private atMost: Counts = { processes: 1, threads: 1 };
  private inspectionsSinceFork = NaN;
  private sharedBytes = 0;
  private cpu = { seenMs: 0, totalMs: 0, creditMs: CPU_CREDIT_MS, at: performance.now() };
  private paused = false;
  private diskDue = 0;
  private stillFor = 0;
  private overMemory = false;

  constructor(
    readonly group: number,
    private readonly limits: Limits,
    private readonly disk: { folders: string[]; bytesAtStart: number },
    private readonly controls: Controls,
  ) {
    this.pids = [group];
  }

  /** Ceilings for each process, which hold between two inspections. */
  static kernelLimits(
    limits: Limits,
    bytesAtStart: number,
    hasGpu: boolean,
  ): Record<string, number> {
    const { memoryMb, diskMb, threads = DEFAULT_THREADS } = limits;
    const quota = Math.ceil(diskMb * MEGABYTE);
    return {
      // CUDA maps far more than it touches, so there only the inspections count.
      ...(!hasGpu && { RLIMIT_DATA: Math.ceil((memoryMb + threads * THREAD_STACK_MB) * MEGABYTE) }),
      // A sandbox that starts over its quota can read and delete, but not write.
      RLIMIT_FSIZE: bytesAtStart > quota ? 0 : quota,
      RLIMIT_NOFILE: OPEN_FILES,
      RLIMIT_CORE: 0,
    };
  }

  chargeForQuestion(judgingMs: number): void {
    this.cpu.creditMs -= QUESTION_MS + judgingMs;
  }

  mayStart(kind: 'process' | 'thread'): boolean {
    const added = kind === 'process' ? 1 : 0;
    const oneMore = ({ processes, threads }: Counts): Counts => ({
      processes: processes + added,
      threads: threads + 1,
    });
    this.atMost = oneMore(this.atMost);
    if (!this.fits(this.atMost)) this.atMost = oneMore(count(this.census(allProcesses())));
    if (added) this.inspectionsSinceFork = 0;
    return this.fits(this.atMost) || this.exceed('processes');
  }

  /**
   * A shared mapping can hold pages that no process shows as resident, so each is charged in full
   * until the group has none left.
   */
  mayShare(bytes: number): boolean {
    const total = (): number => this.sharedBytes + bytes;
    const limit = this.limits.memoryMb * MEGABYTE;
    if (total() > limit) this.releaseSharedMappings(this.census(allProcesses()));
    if (total() > limit) return this.exceed('memory');
    this.sharedBytes += bytes;
    return true;
  }

  inspect(everyone: () => ProcessState[]): void {
    // Reading all of /proc is slow, so after a fork it is done at ever longer intervals.
    const search = Number.isInteger(Math.log2(++this.inspectionsSinceFork));
    const members = this.census(
      search ? everyone() : this.pids.flatMap((pid) => readProcess(pid) ?? []),
    );
    // Forks that were allowed at the same moment can pass the limit together.
    if (!this.fits(count(members))) this.exceed('processes');
    const { seenMs } = this.cpu;
    this.accountCpu(members);
    this.stillFor = search || this.cpu.seenMs !== seenMs ? 0 : this.stillFor + 1;
    if (this.stillFor >= SETTLED) return;
    this.checkMemory(members);
    if (performance.now() >= this.diskDue) void this.checkDisk(members);
  }

  private census(found: ProcessState[]): ProcessState[] {
    const members = found.filter(({ group }) => group === this.group);
    this.pids = members.map(({ pid }) => pid);
    return members;
  }

  private fits({ processes, threads }: Counts): boolean {
    const { limits } = this;
    return processes <= limits.processes && threads <= (limits.threads ?? DEFAULT_THREADS);
  }

  private accountCpu(members: ProcessState[]): void {
    const { cpuCores = 1, cpuSeconds = Infinity } = this.limits;
    const at = performance.now();
    const seenMs = members.reduce((total, { cpuMs }) => total + cpuMs, 0);
    const usedMs = Math.max(seenMs - this.cpu.seenMs, 0);
    const earnedMs = (at - this.cpu.at) * cpuCores;
    const creditMs = Math.min(this.cpu.creditMs + earnedMs - usedMs, CPU_CREDIT_MS);
    this.cpu = { seenMs, totalMs: this.cpu.totalMs + usedMs, creditMs, at };

    if (this.cpu.totalMs > cpuSeconds * 1000 || creditMs < -CPU_DEBT_MS) this.exceed('cpu');
    else if (creditMs < 0) this.controls.pause();
    else if (this.paused) this.controls.resume();
    this.paused = creditMs < 0;
  }

  private checkMemory(members: ProcessState[]): void {
    const exceeds = (precision: 'rough' | 'exact'): boolean =>
      privateBytes(members, precision) + this.sharedBytes > this.limits.memoryMb * MEGABYTE;
    const wasOver = this.overMemory;
    const mayBeOver = exceeds('rough');
    if (mayBeOver) this.releaseSharedMappings(members);
    this.overMemory = mayBeOver && exceeds('exact');
    // Between vfork() and exec(), two processes show the same memory: look twice.
    if (this.overMemory && (wasOver || members.length === 1)) this.exceed('memory');
  }

  private releaseSharedMappings(members: ProcessState[]): void {
    if (this.sharedBytes > 0 && !holdsSharedMappings(members)) this.sharedBytes = 0;
  }

  private async checkDisk(members: ProcessState[]): Promise<void> {
    this.diskDue = Infinity;
    const ceiling = Math.max(this.limits.diskMb * MEGABYTE, this.disk.bytesAtStart);
    const used = (await folderBytes(this.disk.folders, ceiling)) + (await unnamedBytes(members));
    if (used > ceiling) this.exceed('disk');
    this.diskDue = performance.now() + DISK_INTERVAL_MS;
  }

  private exceed(limit: Limit): false {
    this.controls.kill(limit);
    return false;
  }
}
