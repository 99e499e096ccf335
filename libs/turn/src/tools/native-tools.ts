import { type ChatRequest, type Message, parsedJson, type ToolSpec } from '@penstock/protocol';

import type { ToolCall } from '../answer/call-assembly.ts';
import type { Reply } from '../answer/reply.ts';
import { offeredNames } from '../request/model-request.ts';
import type { ToolUse } from '../stage.ts';

/** A round's calls are either run here or handed to the caller, never both. */
export interface RoundCalls {
  forServer: ToolUse[];
  forCaller: (call: ToolCall) => boolean;
}

/** Function calling as providers do it themselves. */
export class NativeTools {
  private readonly names: Set<string>;

  constructor(private readonly specs: ToolSpec[]) {
    this.names = new Set(specs.map(({ name }) => name));
  }

  offerIn(request: ChatRequest): ChatRequest {
    if (this.specs.length === 0) return request;
    const own = this.specs.map((spec) => ({ type: 'function', function: spec }));
    return { ...request, tools: [...(request.tools ?? []), ...own] };
  }

  callsIn(reply: Reply, request: ChatRequest): RoundCalls {
    if (this.specs.length === 0) return { forServer: [], forCaller: () => true };
    const offered = new Set(offeredNames(request));
    const forCaller = ({ function: { name } }: ToolCall): boolean =>
      offered.has(name) && !this.names.has(name);
    const { calls, wasCutOff } = reply.main;
    // Arguments that never arrived would look like none, and the tool would run on its defaults.
    const forServer = wasCutOff || calls.some(forCaller) ? [] : calls.map((call) => call.function);
    return { forServer, forCaller };
  }

  /** The next round's request. A forced choice of tool has been met, or it would never end. */
  followUp(request: ChatRequest, reply: Reply, results: string[]): ChatRequest {
    const { tool_choice: _, ...rest } = request;
    const { message, calls } = reply.main;
    const asked: Message = { ...message, tool_calls: calls.map(replayable) };
    const answers = calls.map(({ id }, position) => ({
      role: 'tool',
      tool_call_id: id,
      content: results[position],
    }));
    return { ...rest, messages: [...request.messages, asked, ...answers] };
  }
}

/** Some servers refuse a whole history in which one call's arguments are not JSON. */
function replayable(call: ToolCall): ToolCall {
  if (parsedJson(call.function.arguments) !== undefined) return call;
  return { ...call, function: { ...call.function, arguments: '{}' } };
}
