import { setTimeout as sleep } from 'node:timers/promises';

import type { Bus } from '@penstock/bus';
import { log } from '@penstock/logging';
import { Fault, type ResidentService } from '@penstock/protocol';
import { LRUCache } from 'lru-cache';

import type { PluginRuntime } from './plugin-runtime.ts';
import { preparationOf } from './process/process-pool.ts';
import type { HostedPlugin } from './session/hosted-plugin.ts';

const CHECK_MS = 2000;
const RELOAD_AFTER_MS = 60_000;

export interface KeeperParts {
  bus: Bus;
  service: ResidentService;
  pool: string;
  loadSeconds: number;
  runtime: PluginRuntime;
}

/** Keeps a pool's plugins loaded on this worker. It asks, so that no change can be missed. */
export class Keeper {
  private readonly stopping = new AbortController();
  /** A plugin that fails, or dies as soon as it has loaded, must not keep the worker loading it. */
  private readonly recent = new LRUCache<string, true>({ max: 1000, ttl: RELOAD_AFTER_MS });
  private complaint?: string;

  constructor(private readonly parts: KeeperParts) {}

  /** Resolves once each plugin has loaded, or has failed to, and goes on until it is stopped. */
  keepWarm(): Promise<void> {
    return new Promise((resolve) => void this.keep(resolve));
  }

  /** With no API to ask there are no turns either, so this gives up at once. */
  async warmOnce(): Promise<void> {
    try {
      while (await this.loadNext(false));
    } catch (error) {
      log.debug({ reason: Fault.from(error).message }, 'No plugin was loaded ahead');
    }
  }

  stop(): void {
    this.stopping.abort();
  }

  private async keep(onWarm: () => void): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      try {
        while (await this.loadNext(true));
        this.complaint = undefined;
        if (!signal.aborted) onWarm();
      } catch (error) {
        if (!signal.aborted) this.complain(Fault.from(error).message);
      }
      await sleep(CHECK_MS, null, { signal }).catch(() => {});
    }
  }

  private async loadNext(keeps: boolean): Promise<boolean> {
    const { bus, service, pool, runtime } = this.parts;
    const { processes } = runtime;
    this.stopping.signal.throwIfAborted();
    const session = bus.open(service, pool, {} as never);
    const hosting = runtime.host(session);
    session.serve({
      ...hosting.handlers,
      choose: () => {
        const bindings = hosting.plugins.map(({ binding }) => binding);
        if (keeps) processes.keepOnly(bindings);
        const position = bindings.findIndex(
          (one) => !processes.isPrepared(one) && !this.recent.has(preparationOf(one)),
        );
        return position < 0 ? null : position;
      },
      load: (position) => this.load(hosting.plugins[position]!),
    });
    try {
      return await session.call('next', null);
    } finally {
      session.close();
    }
  }

  private async load(plugin: HostedPlugin): Promise<null> {
    const { id } = plugin.binding;
    try {
      await plugin.prepare(this.parts.loadSeconds);
      log.info({ plugin_id: id }, 'Loaded a plugin');
      return null;
    } catch (error) {
      log.warn({ plugin_id: id, reason: Fault.from(error).message }, 'A plugin did not load');
      throw error;
    } finally {
      this.recent.set(preparationOf(plugin.binding), true);
    }
  }

  private complain(reason: string): void {
    if (reason !== this.complaint) log.warn({ reason }, "The API did not name this pool's plugins");
    this.complaint = reason;
  }
}
