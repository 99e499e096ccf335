import { outboundDispatcher } from '@penstock/outbound';
import { CallSlots } from '@penstock/plugin-runtime';
import type {
  JsonObject,
  ResultPart,
  ServedTool,
  ServerBinding,
  ToolCatalogue,
} from '@penstock/protocol';
import type { Sandbox } from '@penstock/sandbox';
import type { Settings } from '@penstock/settings';
import type { Dispatcher } from 'undici';

import { type Caller, Errand } from './errand.ts';
import { Http } from './http.ts';
import { McpSessions } from './mcp/sessions.ts';
import { callOperation } from './openapi/call.ts';
import { catalogueOf } from './openapi/catalogue.ts';
import { loadSpec } from './openapi/loading.ts';

export interface ServerCall {
  server: ServerBinding;
  turn: string;
  tool: ServedTool;
  arguments: JsonObject;
}

/** Lists and calls the tools of MCP and OpenAPI servers. It never sends a call twice. */
export class ToolServers {
  private readonly http: Http;
  private readonly sessions: McpSessions;
  private readonly slots = new Map<string, CallSlots>();

  private constructor(
    settings: Settings,
    sandbox: Sandbox,
    private readonly dispatcher: Dispatcher,
  ) {
    this.http = new Http(dispatcher, settings);
    this.sessions = new McpSessions({ settings, sandbox, http: this.http });
  }

  static async start(settings: Settings, sandbox: Sandbox): Promise<ToolServers> {
    // Each errand has a deadline of its own, and an MCP session's stream may be silent for hours.
    const dispatcher = await outboundDispatcher(settings, { headersTimeout: 0, bodyTimeout: 0 });
    return new ToolServers(settings, sandbox, dispatcher);
  }

  list(server: ServerBinding, caller: Caller): Promise<ToolCatalogue> {
    const errand = new Errand(server, caller, null);
    return this.inSlot(errand, async () =>
      server.via === 'openapi'
        ? catalogueOf(await loadSpec(this.http, errand), server)
        : this.sessions.use(errand, (session) => session.list(errand)),
    );
  }

  call(
    { server, turn, tool, arguments: given }: ServerCall,
    caller: Caller,
  ): Promise<ResultPart[]> {
    const errand = new Errand(server, caller, turn);
    return this.inSlot(errand, () =>
      server.via === 'openapi'
        ? callOperation(this.http, errand, tool, given)
        : this.sessions.use(errand, (session) => session.call(errand, tool, given)),
    );
  }

  async close(): Promise<void> {
    await this.sessions.close();
    await this.dispatcher.destroy();
  }

  private async inSlot<Result>(errand: Errand, work: () => Promise<Result>): Promise<Result> {
    const { installation, policy } = errand.server;
    const slots = this.slots.get(installation) ?? new CallSlots();
    this.slots.set(installation, slots);
    await slots.take(policy.concurrency, policy.timeout_seconds * 1000, errand.signal);
    return errand.run(work).finally(() => slots.release());
  }
}
