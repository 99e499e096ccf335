import type { JsonObject, Output } from '@penstock/protocol';

import { contextOf } from '../turns/planning/turn-context.ts';
import { Toolbox } from '../turns/running/toolbox.ts';
import { Turn, type TurnOrigin, type TurnServices } from '../turns/running/turn.ts';
import type { OfferedTool } from './offered-tools.ts';

export interface CallOrder extends TurnOrigin {
  tool: OfferedTool;
  given: JsonObject;
  /** For its audit record. */
  detail: JsonObject;
}

/** An MCP client's call of one tool, with no model and no chat. It resolves to the tool's result. */
export class CallTurn extends Turn<string> {
  /** The files that the call has made. */
  fileIds: ReadonlySet<string> = new Set();

  constructor(
    private readonly order: CallOrder,
    services: TurnServices,
  ) {
    super(order, services);
  }

  protected async perform(): Promise<string> {
    const { id, http, audience, tool, given, detail } = this.order;
    const body = { model: '', messages: [], tool_ids: [tool.source.id] };
    const facts = { id, body, http, caller: http.caller!, model: undefined, filters: [] };
    const sessions = this.openSessions(contextOf(facts), body);
    this.fileIds = sessions.scope.fileIds;
    const toolbox = new Toolbox([tool.source], [], { ...this.toolboxParts(sessions), detail });
    const [name] = [...toolbox.tools].find(([, { method }]) => method === tool.method)!;
    const hear = (output: Output): Promise<void> | void =>
      'event' in output ? audience.event(output.event) : undefined;
    return (await toolbox.run([{ name, arguments: JSON.stringify(given) }], hear))[0]!;
  }
}
