import {
  Fault,
  isObject,
  type JsonObject,
  parsedJson,
  type PluginEvent,
  type ServedTool,
  type ServerBinding,
  type ServerReport,
  type ToolCatalogue,
  toolServerService,
  type ToolSpec,
} from '@penstock/protocol';
import type { ToolUse } from '@penstock/turn';

import type { Requester } from '../identity/caller.ts';
import { nameOf, type ToolServer } from '../tool-servers/server-forms.ts';
import { choose, offeredName } from '../tool-servers/tool-choice.ts';
import type { Step } from '../turns/running/ledger.ts';
import type { CallContext, ToolSource } from '../turns/tools/tool-source.ts';
import type { ResultFiles } from './result-files.ts';

const QUESTIONS = new Set(['confirmation', 'elicitation']);

interface Readied {
  server: ToolServer;
  /** With the user's own credentials. */
  binding: ServerBinding;
  catalogue: ToolCatalogue;
  hash: string;
  viewer: Requester;
}

interface Parts {
  files: ResultFiles;
  /** Acts on a refusal of the user's token, and may have advice for them. */
  hear(report: ServerReport): Promise<string | undefined>;
  relist(): Promise<unknown>;
}

/** The tools that an administrator has chosen of one MCP or OpenAPI server. */
export class ServerTools implements ToolSource {
  readonly id: string;
  readonly specs: ToolSpec[];
  private readonly tools: Map<string, ServedTool>;

  constructor(
    private readonly readied: Readied,
    private readonly parts: Parts,
  ) {
    const { server, catalogue } = readied;
    const { chosen } = choose(server, catalogue.tools);
    this.id = server.id;
    this.tools = new Map(chosen.map((tool) => [offeredName(server, tool), tool]));
    this.specs = [...this.tools].map(([name, { description, parameters }]) => ({
      name,
      description,
      parameters,
    }));
  }

  step(action: string, hook: string, detail?: JsonObject): Step {
    return {
      ...stepOf(this.readied.server, action, hook, detail),
      pluginVersion: this.readied.hash,
    };
  }

  async call(use: ToolUse, context: CallContext): Promise<string> {
    const { server, binding, viewer } = this.readied;
    const { sessions, signal } = context;
    const tool = this.tools.get(use.name);
    if (!tool) throw new Fault('forbidden', `The server no longer offers "${use.name}".`);
    const params = {
      server: binding,
      turn: sessions.scope.turnId,
      tool,
      arguments: argumentsOf(use),
    };

    const ask = (question: PluginEvent, withdrawn: AbortSignal): Promise<unknown> => {
      const data = { ...(question.data as JsonObject), title: nameOf(server) };
      return sessions.questions.ask(this, { type: question.type, data }, withdrawn);
    };
    const session = sessions.open(toolServerService, binding.policy.pool, {
      ask: (question, call) => QUESTIONS.has(question.type) && ask(question, call.signal),
    });
    let advice: string | undefined;
    const onItem = async (report: ServerReport): Promise<void> => {
      if ('detail' in report) Object.assign(context.detail, report.detail);
      else if ('listChanged' in report) await this.parts.relist();
      else if ('challenge' in report) advice = await this.parts.hear(report);
      else if (report.event.type === 'status') await context.listener(report);
    };

    try {
      if (tool.writes && server.config.confirm_writes) {
        const withdrawn = signal ? AbortSignal.any([signal, sessions.ended]) : sessions.ended;
        const isConfirmed = await ask(confirmationOf(use.name, params.arguments), withdrawn);
        if (!isConfirmed)
          throw new Fault('forbidden', 'The user did not confirm this call, so it was not made.');
      }
      const parts = await session.call('call', params, { signal, onItem });
      return await this.parts.files.asText(parts, use.name, { ...viewer, ...context });
    } catch (error) {
      throw advice ? new Fault('forbidden', advice) : error;
    } finally {
      session.close();
    }
  }
}

/** A server that the user may use, but cannot just now. */
export function unavailable(server: ToolServer, fault: Fault): ToolSource {
  return {
    id: server.id,
    specs: [],
    unavailable: fault,
    step: (...what) => stepOf(server, ...what),
    call: () => Promise.reject(fault),
  };
}

function stepOf(
  { id, binding }: ToolServer,
  action: string,
  hook: string,
  detail?: JsonObject,
): Step {
  return {
    action,
    pluginId: id,
    hook: hook.slice(0, 200),
    detail: { kind: 'tool_server', via: binding.via, ...detail },
  };
}

function confirmationOf(name: string, given: JsonObject): PluginEvent {
  // Fenced, or Markdown in an argument could hide a part of it from the one who approves.
  const fenced = ['```json', JSON.stringify(given, null, 2), '```'].join('\n');
  const message = `Run ${name} with these arguments?\n\n${fenced}`;
  return { type: 'confirmation', data: { message } };
}

function argumentsOf({ arguments: text }: ToolUse): JsonObject {
  const given = text.trim() === '' ? {} : parsedJson(text);
  if (!isObject(given))
    throw new Fault('invalid_arguments', 'The arguments must be a JSON object.');
  // Rounded, such an id would name another record. One from /mcp or a plugin is rounded already.
  const numbers = text
    .replace(/\\./g, '')
    .replace(/"[^"]*"/g, '')
    .match(/(?<![\d.])\d{16,}(?![\d.eE])/g);
  if (!numbers?.some((digits) => !Number.isSafeInteger(Number(digits)))) return given;
  throw new Fault(
    'invalid_arguments',
    'An integer of 2^53 or more is inexact. Give it as a string.',
  );
}
