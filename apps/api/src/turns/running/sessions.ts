import type { Bus, ClientSession } from '@penstock/bus';
import {
  type ChatRequest,
  Fault,
  type MetadataPatch,
  patched,
  type PluginEvent,
  providerService,
  type Service,
  type ToolLink,
  type TurnContext,
} from '@penstock/protocol';
import type { Handlers } from '@penstock/rpc';
import { MEGABYTE, type Settings } from '@penstock/settings';
import type { ToolUse } from '@penstock/turn';

import { traceOf } from '../../http/trace.ts';
import { type HostingService, openPlugins } from '../../workers/plugin-session.ts';
import type { Performer } from '../planning/performers.ts';
import type { Capabilities, Scope } from './capabilities.ts';
import { vetted } from './plugin-events.ts';
import type { Questions } from './questions.ts';
import { pluginAuthor } from './steps.ts';

export interface PluginAbilities {
  onEvent: (event: PluginEvent) => void;
  /** Only a pipe has this. */
  useTool?: (use: ToolUse) => Promise<string>;
  /** Only a tool in a chain has this. */
  runTool?: (link: ToolLink, signal: AbortSignal) => Promise<string>;
}

/** A turn's sessions with workers. They share its metadata, and end when it does. */
export class Sessions {
  private readonly hosting: ClientSession<HostingService>[] = [];
  private readonly opened: { close(reason: Fault): void }[] = [];
  private readonly tokens: string[] = [];
  private ending?: Fault;
  private stopper?: AbortController;

  constructor(
    private readonly services: { bus: Bus; capabilities: Capabilities; settings: Settings },
    readonly scope: Scope,
    readonly questions: Questions,
    readonly context: TurnContext,
    public conversation: ChatRequest,
    private readonly onUnconfined: (plugins: Performer[]) => void,
  ) {}

  private get traceparent(): string | undefined {
    return traceOf(this.scope.http.headers).recording?.traceparent;
  }

  /** For work that has no session to end with the turn. */
  get ended(): AbortSignal {
    this.stopper ??= new AbortController();
    if (this.ending) this.stopper.abort(this.ending);
    return this.stopper.signal;
  }

  withPlugins<Service extends HostingService>(
    service: Service,
    plugins: Performer[],
    { onEvent, useTool = noTools, runTool = noChain }: PluginAbilities,
  ): ClientSession<Service> {
    if (this.ending) throw this.ending;
    const from = (id: string, event: PluginEvent): PluginEvent | undefined =>
      vetted(
        plugins.find(({ plugin }) => plugin.id === id),
        event,
      );
    const { bus, capabilities } = this.services;
    const audience = { onEvent, questions: this.questions };
    const tokens = plugins.map(({ plugin }) => capabilities.issue(this.scope, plugin, audience));
    this.tokens.push(...tokens);
    const empowered = plugins.map((one, at) => ({
      ...one,
      binding: { ...one.binding, capability: tokens[at] },
    }));
    const session = openPlugins(bus, service, empowered, {
      turn: this.context,
      traceparent: this.traceparent,
      handlers: {
        event: ({ plugin, event }) => {
          const allowed = from(plugin, event);
          if (allowed) onEvent(allowed);
        },
        ask: ({ plugin, event }, { signal }) => {
          const allowed = from(plugin, event);
          const asker = plugins.find((one) => one.plugin.id === plugin)?.plugin;
          return allowed ? this.questions.ask(pluginAuthor(asker!), allowed, signal) : false;
        },
        metadata: (patch) => this.editMetadata(patch, hosting),
        unconfined: () => this.onUnconfined(plugins),
        conversation: () => this.conversation,
        useTool,
        runTool: (link, { signal }) => runTool(link, signal),
      },
    });
    const hosting = session as unknown as ClientSession<HostingService>;
    session.onEnd(() => capabilities.detach(tokens));
    this.hosting.push(hosting);
    this.opened.push(session);
    return session;
  }

  async withProvider<Result>(
    pool: string,
    work: (session: ClientSession<typeof providerService>) => Promise<Result>,
  ): Promise<Result> {
    const session = this.open(providerService, pool, {});
    try {
      const result = await work(session);
      session.release();
      return result;
    } finally {
      session.close();
    }
  }

  /** A session with a worker that hosts no plugin. */
  open<S extends Service>(
    service: S,
    pool: string,
    handlers: Handlers<S['client']>,
  ): ClientSession<S> {
    if (this.ending) throw this.ending;
    const session = this.services.bus.open(service, pool, handlers, this.traceparent);
    this.opened.push(session);
    return session;
  }

  get settings(): Settings {
    return this.services.settings;
  }

  /** A plugin may send back all that it was given, and too much would end its process for everyone. */
  refuseOversized(bytes: number): void {
    const limit = this.services.settings.PENSTOCK_MAX_REQUEST_MB;
    if (bytes <= limit * MEGABYTE) return;
    const message = `A conversation, with its files and tools' results, may be at most ${limit} MB (PENSTOCK_MAX_REQUEST_MB).`;
    throw new Fault('limit_exceeded', message);
  }

  editMetadata(patch: MetadataPatch, author?: ClientSession<HostingService>): void {
    this.context.metadata = patched(this.context.metadata, patch);
    for (const session of this.hosting) if (session !== author) session.note('metadata', patch);
  }

  /** Cancels whatever still runs. Unless the turn was stopped, plugins' background tasks go on. */
  close(reason: Fault, wasStopped: boolean): void {
    const { capabilities } = this.services;
    const { root, callers } = this.scope;
    // What is left of a plugin's own call ends with the turn that it came from.
    const isRoot = callers.length === 0;
    if (wasStopped) capabilities.revoke(isRoot ? root.tokens : this.tokens, reason);
    else if (isRoot) capabilities.expire(root);
    this.ending ??= reason;
    this.stopper?.abort(reason);
    for (const session of this.opened) session.close(reason);
  }
}

function noChain(): never {
  throw new Fault('forbidden', 'Only a tool with a `run` function can call other tools.');
}

function noTools(): never {
  throw new Fault('forbidden', 'Only a pipe can call the tools of its turn.');
}
