import { Controller, Inject, type OnModuleDestroy } from '@nestjs/common';
import { type ServerSession, Serves } from '@penstock/bus';
import { SANDBOX } from '@penstock/plugin-runtime';
import { type ServerReport, toolServerService } from '@penstock/protocol';
import type { Served } from '@penstock/rpc';
import type { Sandbox } from '@penstock/sandbox';
import { SETTINGS, type Settings } from '@penstock/settings';
import type { Caller, ToolServers } from '@penstock/tool-servers';

@Controller()
export class ToolServersController implements OnModuleDestroy {
  private started?: Promise<ToolServers>;

  constructor(
    @Inject(SANDBOX) private readonly sandbox: Sandbox,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Serves(toolServerService)
  accept(session: ServerSession<typeof toolServerService>): void {
    const callerOf = (call: Served<ServerReport>): Caller => ({
      signal: call.signal,
      report: (report) => void call.send(report),
      ask: (question, signal) => session.call('ask', question, { signal }),
    });
    session.serve({
      list: async (server, call) => (await this.servers()).list(server, callerOf(call)),
      call: async (params, call) => (await this.servers()).call(params, callerOf(call)),
    });
  }

  async onModuleDestroy(): Promise<void> {
    await (await this.started)?.close();
  }

  /** The MCP SDK takes a while to load, and many deployments never need it. */
  private servers(): Promise<ToolServers> {
    return (this.started ??= import('@penstock/tool-servers').then(({ ToolServers }) =>
      ToolServers.start(this.settings, this.sandbox),
    ));
  }
}
