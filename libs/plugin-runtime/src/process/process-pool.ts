import { createHash } from 'node:crypto';

import { Fault, type PluginBinding } from '@penstock/protocol';

import { CallSlots } from './call-slots.ts';
import type { Launch, PluginProcess } from './plugin-process.ts';

/** A version's source, and the Python that has its packages. */
export type Code = Pick<Launch, 'source' | 'python'>;

type Launcher = (binding: PluginBinding, code: Code) => PluginProcess;

/** What a worker keeps of one plugin between sessions. */
interface Resident {
  slots: CallSlots;
  /** All that is fixed once the process has started. */
  setup?: string;
  process?: PluginProcess;
}

/** Starts plugins' processes on demand, and replaces those that a change has outdated. */
export class ProcessPool {
  private readonly residents = new Map<string, Resident>();
  private readonly alive = new Set<PluginProcess>();

  constructor(private readonly launch: Launcher) {}

  slotsOf(binding: PluginBinding): CallSlots {
    return this.resident(binding).slots;
  }

  /** The process that new sessions of this version and policy go to, if it is running. */
  find(binding: PluginBinding): PluginProcess | undefined {
    const { setup, process } = this.resident(binding);
    return process?.takesSessions && setup === setupOf(binding) ? process : undefined;
  }

  start(binding: PluginBinding, code: Code): PluginProcess {
    const resident = this.resident(binding);
    resident.process?.retire();
    resident.setup = setupOf(binding);
    resident.process = this.startApart(binding, code);
    return resident.process;
  }

  /** A process that no other session will find. */
  startApart(binding: PluginBinding, code: Code): PluginProcess {
    if (createHash('sha256').update(code.source).digest('hex') !== binding.hash) {
      throw new Fault('internal', 'The source that arrived does not match its hash.');
    }
    const process = this.launch(binding, code);
    this.alive.add(process);
    void process.ended.then(() => this.alive.delete(process));
    return process;
  }

  close(): void {
    for (const process of this.alive) process.kill();
  }

  private resident({ kind, id }: PluginBinding): Resident {
    const key = `${kind} ${id}`;
    if (!this.residents.has(key)) this.residents.set(key, { slots: new CallSlots() });
    return this.residents.get(key)!;
  }
}

function setupOf({ hash, lock, policy }: PluginBinding): string {
  return JSON.stringify([hash, lock, policy.env, policy.state, policy.memory_mb, policy.egress]);
}
