import { Controller, Inject } from '@nestjs/common';
import { type ServerSession, Serves } from '@penstock/bus';
import { checkOutputSize, PluginRuntime } from '@penstock/plugin-runtime';
import { toolService, jsonBytes } from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';

@Controller()
export class ToolsController {
  constructor(
    private readonly runtime: PluginRuntime,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Serves(toolService)
  accept(session: ServerSession<typeof toolService>): void {
    const hosting = this.runtime.host(session);
    session.serve({
      ...hosting.handlers,
      observe: (event, { signal }) => hosting.plugin.call('observe', event, { signal }),
      action: async (params, call) => {
        const { plugin } = hosting;
        const result = await plugin.call('action', params, {
          signal: call.signal,
          onItem: (item) => call.send(plugin.scrub(item)),
        });
        checkOutputSize("An action's result", jsonBytes(result), this.settings);
        return plugin.scrub(result);
      },
      tool: async (params, call) => {
        const { plugin } = hosting;
        const result = await plugin.call('tool', params, {
          signal: call.signal,
          onItem: (item) => call.send(plugin.scrub(item)),
        });
        checkOutputSize("A tool's result", Buffer.byteLength(result), this.settings);
        return plugin.scrub(result);
      },
    });
  }
}
