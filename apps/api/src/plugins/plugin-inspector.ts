import { BadRequestException, Injectable } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { Bus, type ClientSession } from '@penstock/bus';
import {
  DEFAULT_POOL,
  type Description,
  Fault,
  type FaultCode,
  filterService,
  type JsonObject,
  type ModelList,
  pipeService,
  toolService,
  type ValveScope,
} from '@penstock/protocol';

import type { Requester } from '../identity/caller.ts';
import { type BoundPlugin, type HostingService, withPlugin } from '../workers/plugin-session.ts';
import { type InstalledPlugin, pluginEventOf } from './installed-plugin.ts';
import { PluginCatalogue, type Runnable } from './plugin-catalogue.ts';
import { ValveSchema } from './valves/valve-schema.ts';

export const HOSTS: Record<Description['type'], HostingService> = {
  tool: toolService,
  action: toolService,
  event: toolService,
  filter: filterService,
  pipe: pipeService,
};

/** Failures of loading that the source is to blame for, rather than the platform. */
const AUTHORS_FAULTS = new Set<FaultCode>([
  'plugin_error',
  'plugin_crashed',
  'build_failed',
  'invalid_valves',
  'timeout',
]);

/** Asks a worker what only a plugin's own code can tell. Each question is audited as a run. */
@Injectable()
export class PluginInspector {
  constructor(
    private readonly bus: Bus,
    private readonly audit: AuditLog,
    private readonly catalogue: PluginCatalogue,
  ) {}

  /** The only place that shows a traceback: whoever asks has the source in hand. */
  async describe(draft: Runnable, source: string, author: Actor | null): Promise<Description> {
    const host = await this.hostIn(draft.policy.pool);
    const bound = this.catalogue.bindTo(draft, {}, async () => source);
    const detail = draft.trial && { trial: true };
    try {
      return await this.ask(
        'plugin.describe',
        host,
        bound,
        author,
        (session) => session.call('describe', null),
        detail,
      );
    } catch (error) {
      if (!(error instanceof Fault && AUTHORS_FAULTS.has(error.code))) throw error;
      const { message, line, traceback } = error.data;
      const place = line === undefined ? '' : ` at line ${line}`;
      const summary = `The ${draft.kind} failed to load${place}: ${message}`;
      throw new BadRequestException([summary, traceback].filter(Boolean).join('\n\n'));
    }
  }

  /** Resolves with the values as the plugin's own class accepts them. */
  async checkValves(
    plugin: InstalledPlugin,
    scope: ValveScope,
    values: JsonObject,
    actor: Actor,
  ): Promise<JsonObject> {
    const bound = await this.catalogue.bind(plugin, null);
    bound.binding.secrets.push(...new ValveSchema(plugin.description[scope]).secrets(values));
    return this.ask(
      'plugin.check_valves',
      HOSTS[plugin.description.type],
      bound,
      actor,
      (session) => session.call('checkValves', { scope, values }),
    );
  }

  /** Calls the methods of a valves class that list its selects' options. */
  async valveOptions(
    plugin: InstalledPlugin,
    scope: ValveScope,
    methods: string[],
    { caller, actor }: Requester,
  ): Promise<JsonObject> {
    const bound = await this.catalogue.bind(plugin, null);
    return this.ask(
      'plugin.list_options',
      HOSTS[plugin.description.type],
      bound,
      actor,
      (session) => session.call('valveOptions', { scope, methods, user: caller.profile }),
    );
  }

  async models(manifold: InstalledPlugin, actor: Actor, signal: AbortSignal): Promise<ModelList> {
    const bound = await this.catalogue.bind(manifold, null);
    return this.ask('plugin.list_models', pipeService, bound, actor, (session) =>
      session.call('models', null, { signal }),
    );
  }

  /** Tells an `Event` function of one of the platform's events. */
  async observe(plugin: InstalledPlugin, event: JsonObject, actor: Actor | null): Promise<void> {
    const bound = await this.catalogue.bind(plugin, null);
    const detail = { event: event.event, event_id: event.id };
    await this.ask(
      'event.run',
      toolService,
      bound,
      actor,
      (session) => session.call('observe', event),
      detail,
    );
  }

  /** Any worker can describe any plugin, and a pool such as `gpu` need not have each kind. */
  private async hostIn(pool: string): Promise<HostingService> {
    const hosts: HostingService[] = [toolService, pipeService, filterService];
    for (const host of pool === DEFAULT_POOL ? [] : hosts) {
      if (await this.bus.isServed(host, pool)) return host;
    }
    return toolService;
  }

  private ask<Service extends HostingService, Answer>(
    action: string,
    service: Service,
    plugin: BoundPlugin,
    actor: Actor | null,
    question: (session: ClientSession<Service>) => Promise<Answer>,
    detail?: JsonObject,
  ): Promise<Answer> {
    const event = pluginEventOf(action, plugin.binding, actor, detail);
    const unconfined = (): void => void Object.assign(event.detail!, { sandbox: 'off' });
    return this.audit.attempt(event, () =>
      withPlugin(this.bus, service, plugin, question, unconfined),
    );
  }
}
