import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import path from 'node:path';

import type { HostCommand } from '@penstock/installer';
import { Fault, type PluginBinding, type Policy } from '@penstock/protocol';
import {
  type Confined,
  type Connection,
  type Exit,
  gpuDevices,
  type Limit,
  type Limits,
  type Sandbox,
} from '@penstock/sandbox';
import type { Pool, Settings } from '@penstock/settings';

export interface Confinement {
  binding: PluginBinding;
  host: HostCommand;
  sandbox: Sandbox;
  settings: Settings;
  /** The worker's own, if it is one of `PENSTOCK_POOLS`. */
  pool?: Pool;
  /** The port of the worker's door to the platform. */
  door: number;
}

/** Starts a plugin's host in the sandbox that its policy describes. */
export function confine(
  { binding, host, sandbox, settings, pool, door }: Confinement,
  onConnection: (attempt: Connection) => void,
): Confined {
  const { kind, id, installation, policy } = binding;
  const name = installation === null ? `trial-${randomUUID()}` : `${kind}-${id}-${installation}`;
  const dataDir = path.join(settings.PENSTOCK_DATA_DIR, 'plugins', name);
  const confined = sandbox.launch({
    ...host,
    readable: [...host.readable, ...(pool?.modelsDir ? [pool.modelsDir] : [])],
    env: { ...(pool?.modelsDir && { MODELS_DIR: pool.modelsDir }), ...policy.env },
    gpu: pool?.gpu ? { devices: gpuDevices() } : undefined,
    dataDir,
    egress: policy.egress,
    door,
    limits: limitsOf(policy, settings, pool),
    onConnection,
  });
  confined.stdin.end();
  if (installation === null) {
    // A plugin can make its folder impossible to remove, which must not stop the worker.
    void confined.exited.then(() => rm(dataDir, { recursive: true, force: true }).catch(() => {}));
  }
  return confined;
}

export function limitsOf(
  policy: Pick<Policy, 'memory_mb'>,
  settings: Settings,
  pool?: Pool,
): Limits {
  return {
    memoryMb: policy.memory_mb,
    processes: settings.PENSTOCK_PLUGIN_PROCESSES,
    diskMb: pool?.diskMb ?? settings.PENSTOCK_PLUGIN_DISK_MB,
    cpuCores: pool?.cpuCores ?? settings.PENSTOCK_PLUGIN_CPU_CORES,
  };
}

export function faultOfExit(
  { code, signal, limit }: Exit,
  {
    binding,
    settings,
    pool,
  }: Pick<Confinement, 'settings' | 'pool'> & { binding: { policy: Pick<Policy, 'memory_mb'> } },
): Fault {
  const excess: Record<Limit, string> = {
    memory: `${binding.policy.memory_mb} MB of memory (memory_mb)`,
    disk: pool?.diskMb
      ? `${pool.diskMb} MB of disk (its pool's disk_mb)`
      : `${settings.PENSTOCK_PLUGIN_DISK_MB} MB of disk (PENSTOCK_PLUGIN_DISK_MB)`,
    processes: `its share of processes and threads (PENSTOCK_PLUGIN_PROCESSES)`,
    cpu: 'its share of CPU time',
  };
  const how = signal ? `on ${signal}` : `with status ${code}`;
  const message = limit
    ? `It was killed for using more than ${excess[limit]}.`
    : `Its process ended ${how}.`;
  return new Fault('plugin_crashed', message);
}
