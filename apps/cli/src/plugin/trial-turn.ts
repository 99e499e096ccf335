import {
  actionForm,
  bodyFor,
  type HostingService,
  linkedMethod,
  NO_TURN,
  openPlugins,
  type Surroundings,
} from '@penstock/api/hosting';
import type { ClientSession } from '@penstock/bus';
import {
  chatRequest,
  chunk,
  type Description,
  Fault,
  filterService,
  hookName,
  type HookRun,
  type JsonObject,
  type PackedOutput,
  pipeService,
  type PluginEvent,
  textChunk,
  unpack,
  toolService,
  type TurnContext,
} from '@penstock/protocol';
import { z } from 'zod';

import type { Trial } from './trial.ts';
import type { Specimen, Workbench } from './workbench.ts';

const USER = { id: 'author', name: 'Author', email: 'author@example.com', role: 'user' };
const IDS = { chat_id: 'local:trial', message_id: 'answer', session_id: 'trial' };

/** Stands in for a turn around one call of a plugin, which a real worker makes. */
export class TrialTurn {
  private readonly subject: Specimen;
  private readonly given: JsonObject;
  private readonly sessions: { close(): void }[] = [];
  private text = '';

  constructor(
    private readonly workbench: Workbench,
    private readonly specimens: Specimen[],
    private readonly trial: Trial,
    private readonly onEvent: (event: PluginEvent) => void,
  ) {
    this.subject = specimens[0]!;
    this.given = JSON.parse(trial.args) as JsonObject;
  }

  async perform(): Promise<unknown> {
    try {
      return await this.call(chooseEntry(this.subject.description, this.trial.entry));
    } finally {
      for (const session of this.sessions) session.close();
    }
  }

  private async call(entry: string): Promise<unknown> {
    const { subject, trial, given } = this;
    const { type } = subject.description;
    if (type === 'tool') return this.callTool(subject, entry, trial.args, 0);
    if (type === 'pipe' && entry === 'pipes') return this.open(pipeService).call('models', null);
    if (type === 'pipe') {
      const params = { body: { stream: true, ...this.body('user') }, task: null, tools: {} };
      await this.open(pipeService).call('pipe', params, { onItem: this.hear });
      return this.text;
    }
    if (type === 'event')
      return this.open(toolService).call('observe', { id: 'trial', event: 'trial', ...given });
    if (type === 'action') {
      const params = {
        id: entry === 'action' ? subject.id : entry,
        body: bodyFor(usable(actionForm, this.body('assistant')), []),
      };
      return this.open(toolService).call('action', params, { onItem: this.hear });
    }
    const session = this.open(filterService);
    if (entry === 'stream') {
      const input = chunk.safeParse(given).data;
      const batch = [input?.choices.length ? input : textChunk(trial.message)];
      return outputOf(await session.call('stream', batch))?.map(unpack);
    }
    const body = this.body(entry === 'outlet' ? 'assistant' : 'user');
    return outputOf(await session.call('hook', { hook: hookName.parse(entry), body }));
  }

  private callTool(tool: Specimen, name: string, args: string, depth: number): Promise<string> {
    const session = this.open(toolService, tool, {
      runTool: (link) => {
        const inner = this.specimens.find(({ id }) => id === link.tool);
        if (!inner) throw new Fault('forbidden', `Name the file of "${link.tool}" with --with.`);
        const method = linkedMethod(link, inner.description, depth, this.workbench.settings);
        return this.callTool(inner, method, link.arguments, depth + 1);
      },
    });
    return session.call('tool', { name, arguments: args }, { onItem: this.hear });
  }

  private open<Service extends HostingService>(
    service: Service,
    specimen = this.subject,
    abilities: Partial<Surroundings['handlers']> = {},
  ): ClientSession<Service> {
    const { trial } = this;
    const setup = specimen === this.subject ? trial : { policy: trial.policy };
    const session = openPlugins(this.workbench.bus, service, [specimen.bind(setup)], {
      turn: this.context(),
      handlers: {
        ...NO_TURN,
        unconfined: () => {},
        event: ({ event }) => this.onEvent(event),
        ask: ({ event }) => {
          this.onEvent(event);
          return trial.answers.shift() ?? false;
        },
        conversation: () => usable(chatRequest, this.body('user')),
        ...abilities,
      },
    });
    this.sessions.push(session);
    return session;
  }

  private readonly hear = (output: PackedOutput): void => {
    if ('event' in output) return this.onEvent(output.event);
    for (const { choices } of output.chunks.map(unpack))
      this.text += choices[0]?.delta.content ?? '';
  };

  /** An outlet and an action are shown an answer, and the others a question. */
  private body(speaker: 'user' | 'assistant'): JsonObject {
    const { id, description } = this.subject;
    const own = description.type === 'tool' ? {} : this.given;
    const content = this.trial.message;
    if (speaker === 'user') return { model: id, messages: [{ role: 'user', content }], ...own };
    const { message_id, ...labels } = IDS;
    const messages = [
      { id: 'question', role: 'user', content: 'Hello' },
      { id: message_id, role: 'assistant', content },
    ];
    return { model: id, id: message_id, ...labels, messages, ...own };
  }

  private context(): TurnContext {
    const user = { ...USER, ...this.trial.user, id: this.trial.user.id ?? USER.id };
    const { model: id, files = [], features = {}, metadata } = this.body('user');
    const model = { id, name: id, object: 'model' };
    const facts = {
      user_id: user.id,
      model,
      files,
      features,
      params: { function_calling: 'native' },
    };
    return {
      id: 'trial',
      user,
      model,
      metadata: { ...IDS, ...facts, ...(metadata as JsonObject | undefined) },
      request: { url: 'http://localhost/api/chat/completions', headers: {}, client: '127.0.0.1' },
    };
  }
}

function entriesOf({ type, tools, hooks, manifold, actions = [] }: Description): string[] {
  if (type === 'tool') return tools.map(({ name }) => name);
  if (type === 'pipe') return manifold ? ['pipe', 'pipes'] : ['pipe'];
  if (type === 'action' && actions.length > 0) return actions.map(({ id }) => id);
  return type === 'filter' ? hooks : [type];
}

/** A tool must be named if there are several. Of a function's hooks, the first is the default. */
function chooseEntry(description: Description, wanted: string | null | undefined): string {
  const entries = entriesOf(description);
  const isObvious = description.type !== 'tool' || entries.length === 1;
  const isDefault = isObvious && (!wanted || (wanted === 'run' && description.style === 'run'));
  const entry = isDefault ? entries[0] : entries.find((one) => one === wanted);
  if (entry) return entry;
  const advice =
    entries.length > 0 ? `Name one of: ${entries.join(', ')}.` : 'It has nothing to call.';
  throw new Fault('invalid_request', wanted ? `It has no "${wanted}". ${advice}` : advice);
}

function usable<Body>(shape: z.ZodType<Body>, body: JsonObject): Body {
  const { data, error } = shape.safeParse(body);
  if (error)
    throw new Fault('invalid_request', `--args is no usable body. ${z.prettifyError(error)}`);
  return data;
}

function outputOf<Value>({ output, runs }: { output?: Value; runs: HookRun[] }): Value | undefined {
  const fault = runs[0]?.fault;
  if (fault) throw Fault.of(fault);
  return output;
}
