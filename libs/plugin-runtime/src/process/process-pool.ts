import { createHash } from 'node:crypto';

import { Fault, KILLED, type PluginBinding } from '@penstock/protocol';

import type { CallSlots } from './call-slots.ts';
import { Occupancy } from './occupancy.ts';
import { type Launch, PluginProcess } from './plugin-process.ts';
import { Resident } from './resident.ts';

/** A version's source, and the host that can run it. */
export type Code = Pick<Launch, 'source' | 'host'>;

/** What a worker keeps of one plugin between sessions. */
interface Tenant {
  slots: CallSlots;
  /** All that is fixed once a process has started. */
  setup?: string;
  resident?: Resident;
}

/** Starts plugins' processes on demand, and replaces those that a change has outdated. */
export class ProcessPool {
  readonly occupancy: Occupancy;
  private readonly tenants = new Map<string, Tenant>();
  private readonly alive = new Set<PluginProcess>();

  constructor(private readonly worker: Omit<Launch, keyof Code | 'binding'>) {
    this.occupancy = new Occupancy(worker.settings.PENSTOCK_POOL);
  }

  slotsOf(binding: PluginBinding): CallSlots {
    return this.tenant(binding).slots;
  }

  /** Hands `use` a process for a new session, in the same tick in which it was chosen. */
  async assign<Result>(
    binding: PluginBinding,
    fetchCode: () => Promise<Code>,
    use: (process: PluginProcess) => Result,
  ): Promise<Result> {
    await this.residentOf(binding).checkForBlocking();
    const running = this.residentOf(binding).choose();
    if (running) return use(running);
    const code = await fetchCode();
    const resident = this.residentOf(binding);
    return use(resident.choose() ?? resident.start(() => this.startApart(binding, code)));
  }

  isPrepared(binding: PluginBinding): boolean {
    return this.tenant(binding).resident?.choose()?.preparation === preparationOf(binding);
  }

  /** Lets every other plugin's processes go, once their sessions have ended. */
  keepOnly(bindings: PluginBinding[]): void {
    const kept = new Set(bindings.map((binding) => this.tenant(binding)));
    for (const tenant of this.tenants.values()) if (!kept.has(tenant)) tenant.resident?.retire();
  }

  /** A process that no other session will find. */
  startApart(binding: PluginBinding, code: Code): PluginProcess {
    if (createHash('sha256').update(code.source).digest('hex') !== binding.hash) {
      throw new Fault('internal', 'The source that arrived does not match its hash.');
    }
    const process = new PluginProcess({ ...this.worker, ...code, binding });
    this.alive.add(process);
    void process.ended.then(() => this.alive.delete(process));
    return process;
  }

  /** Those under which a process is alive. */
  warrants(): string[] {
    return [...new Set([...this.alive].flatMap(({ warrant }) => warrant ?? []))];
  }

  killUnder(warrant: string): void {
    for (const process of this.alive) if (process.warrant === warrant) process.kill(KILLED);
  }

  async close(): Promise<void> {
    const alive = [...this.alive];
    await Promise.all(alive.map((process) => process.stop()));
    for (const { activity } of alive) activity.flush();
  }

  private residentOf(binding: PluginBinding): Resident {
    const tenant = this.tenant(binding);
    const setup = setupOf(binding);
    if (tenant.setup !== setup) {
      tenant.resident?.retire();
      tenant.setup = setup;
      // `shared` promises one instance, and a pool one copy of a model.
      const isSingle = binding.policy.state === 'shared' || this.worker.pool;
      const copies = this.worker.settings.PENSTOCK_PLUGIN_COPIES;
      tenant.resident = new Resident(isSingle ? 1 : copies);
    }
    return tenant.resident!;
  }

  /** A version on trial must neither displace the live one nor use up its calls. */
  private tenant({ kind, id, installation }: PluginBinding): Tenant {
    const key = `${kind} ${id} ${installation === null ? 'on trial' : 'live'}`;
    if (!this.tenants.has(key)) {
      const label = installation === null ? `${id} (on trial)` : id;
      this.tenants.set(key, { slots: this.occupancy.slotsFor(label, this.worker.pool?.queue) });
    }
    return this.tenants.get(key)!;
  }
}

/** All that decides whether a process is ready for a call. */
export function preparationOf(binding: PluginBinding): string {
  return JSON.stringify([binding.kind, binding.id, setupOf(binding), binding.valves]);
}

function setupOf({ hash, lock, installation, warrant, policy }: PluginBinding): string {
  const { env, state, memory_mb: memory, egress } = policy;
  return JSON.stringify([hash, lock, installation, warrant, env, state, memory, egress]);
}
