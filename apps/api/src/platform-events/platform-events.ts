import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

import {
  type BeforeApplicationShutdown,
  Inject,
  Injectable,
  type OnModuleInit,
} from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { log } from '@penstock/logging';
import { COMPATIBILITY_LEVEL } from '@penstock/plugin-source';
import { epochSeconds, Fault, type JsonObject } from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';

import { PluginCatalogue, PluginInspector } from '../plugins/index.ts';
import { eventFor, type PlatformEvent } from './event-names.ts';

/** Tells the active `Event` functions what has happened: in the background, and at most once. */
@Injectable()
export class PlatformEvents implements OnModuleInit, BeforeApplicationShutdown {
  private readonly deliveries = new Set<Promise<unknown>>();

  constructor(
    private readonly catalogue: PluginCatalogue,
    private readonly audit: AuditLog,
    private readonly inspector: PluginInspector,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  onModuleInit(): void {
    this.audit.onSuccess((change) => {
      const event = eventFor(change);
      if (event) this.publish(event);
    });
  }

  publish(event: PlatformEvent): void {
    const delivery = this.deliver(event)
      .catch((error: unknown) => {
        log.warn({ event: event.name, code: Fault.from(error).code }, 'An event was not delivered');
      })
      .finally(() => this.deliveries.delete(delivery));
    this.deliveries.add(delivery);
  }

  async beforeApplicationShutdown(): Promise<void> {
    const grace = sleep(this.settings.PENSTOCK_SHUTDOWN_GRACE_SECONDS * 1000, null, { ref: false });
    await Promise.race([Promise.all(this.deliveries), grace]);
  }

  private async deliver(event: PlatformEvent): Promise<void> {
    const functions = await this.catalogue.activeFunctions();
    const listeners = functions.filter(({ description }) => description.type === 'event');
    const payload = this.payloadOf(event);
    // A function's failure is in its audit record, and is no concern of the others.
    await Promise.allSettled(
      listeners.map((plugin) => this.inspector.observe(plugin, payload, event.actor)),
    );
  }

  private payloadOf({ name, actor, subject, data }: PlatformEvent): JsonObject {
    const dot = name.lastIndexOf('.');
    const resource = name.slice(0, dot);
    return {
      schema: COMPATIBILITY_LEVEL,
      version: COMPATIBILITY_LEVEL,
      id: randomUUID(),
      event: name,
      resource,
      operation: name.slice(dot + 1),
      created_at: epochSeconds(Date.now()),
      instance_id: this.audit.replicaId,
      source: actor ? 'api' : 'system',
      actor: actor && { type: 'user', id: actor.id, email: actor.email, role: actor.role },
      subject: subject
        ? { type: resource.startsWith('auth') ? 'user' : resource, id: subject }
        : null,
      data,
      message: null,
    };
  }
}
