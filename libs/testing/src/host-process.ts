import { type ChildProcess, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';

import { nodeHost } from '@penstock/node-host';
import {
  type Description,
  Fault,
  type FaultData,
  frame,
  hostMethods,
  type JsonObject,
  languageOf,
  type MetadataPatch,
  type PipeOutput,
  type PluginEvent,
  workerMethods,
} from '@penstock/protocol';
import { preparePythonHost } from '@penstock/python-host';
import { type Carrier, type Handlers, type ParamsOf, Session } from '@penstock/rpc';
import { readSettings } from '@penstock/settings';
import { afterAll } from 'vitest';
import { z } from 'zod';

type HostSession = Session<typeof hostMethods, typeof workerMethods>;
type LoadOptions = Partial<ParamsOf<typeof hostMethods.load>>;

interface TurnOptions extends Partial<Handlers<typeof workerMethods>> {
  user?: string;
  valves?: JsonObject;
  userValves?: JsonObject;
}

export const CONVERSATION = { model: 'm', messages: [{ role: 'user', content: 'Hello' }] };
export const METADATA = {
  chat_id: 'chat',
  message_id: 'message',
  session_id: 'session',
  files: [{ id: 'file' }],
  features: { web_search: true },
};

const HOSTS = {
  python: await preparePythonHost(readSettings(process.env)),
  typescript: nodeHost(512),
};
const line = z.tuple([z.number(), frame]);
const children: ChildProcess[] = [];
afterAll(() => children.forEach((child) => child.kill('SIGKILL')));

/** Python in a template, taken literally and without the indentation of its first line. */
export function python(template: TemplateStringsArray, ...values: string[]): string {
  const text = String.raw(template, ...values).slice(1);
  const [margin] = /^ */.exec(text)!;
  return text.replaceAll(new RegExp(`^${margin}`, 'gm'), '');
}

export async function failure(call: Promise<unknown>): Promise<FaultData> {
  const outcome = await call.catch((error: unknown) => error);
  if (outcome instanceof Fault) return outcome.data;
  throw new Error(`Expected a fault, but got ${JSON.stringify(outcome)}`);
}

/** A real host process, driven as a worker drives it. */
export class HostProcess {
  readonly child: ChildProcess;
  readonly socket: Duplex;
  description!: Description;
  private readonly sessions: HostSession[] = [];

  static async load(source: string, options: LoadOptions = {}): Promise<HostProcess> {
    const host = new HostProcess(HOSTS[languageOf(source)]);
    const kind = /class Tools|defineTools/.test(source) ? 'tool' : 'function';
    const params = { kind, id: 'subject', source, valves: {}, state: 'per_user' } as const;
    host.description = await new Turn(host.open()).session.call('load', { ...params, ...options });
    return host;
  }

  private constructor({ command, args }: { command: string; args: string[] }) {
    this.child = spawn(command, args, { env: {}, stdio: ['ignore', 'ignore', 2, 'pipe'] });
    this.socket = this.child.stdio[3] as Duplex;
    children.push(this.child);
    createInterface(this.socket)
      .on('line', (text) => {
        const [number, received] = line.parse(JSON.parse(text));
        this.sessions[number]?.receive(received);
      })
      .on('error', () => this.child.kill());
    this.child.on('close', () => {
      for (const session of this.sessions) session.end(new Fault('plugin_crashed', 'It exited.'));
    });
  }

  turn({ user = 'ana', valves = {}, userValves = {}, ...handlers }: TurnOptions = {}): Turn {
    const turn = new Turn(this.open(), handlers);
    const request = { url: 'http://chat.test/v1?q=1', headers: { 'x-team': 'red' }, client: '::1' };
    const context = { id: 'turn', user: { id: user }, model: { id: 'm' }, metadata: METADATA };
    turn.session.note('begin', { valves, userValves, turn: { ...context, request } });
    return turn;
  }

  private open(): HostSession {
    const number = this.sessions.length;
    const carrier: Carrier = {
      blame: 'internal',
      send: (sent) => {
        const text = `${JSON.stringify([number, sent])}\n`;
        this.socket.write(text);
        return text.length;
      },
    };
    return (this.sessions[number] = new Session(carrier, hostMethods, workerMethods));
  }
}

class Turn {
  readonly events: PluginEvent[] = [];
  readonly patches: MetadataPatch[] = [];

  constructor(
    readonly session: HostSession,
    handlers: Partial<Handlers<typeof workerMethods>> = {},
  ) {
    session.serve({
      event: (event) => void this.events.push(event),
      metadata: (patch) => void this.patches.push(patch),
      ask: () => false,
      conversation: () => CONVERSATION,
      useTool: ({ name, arguments: given }) => `${name}(${given})`,
      platform: () => null,
      runTool: ({ arguments: given }) => given,
      ...handlers,
    });
  }

  /** A string is sent as it is, so that it can be malformed. */
  tool(name: string, given: object | string = {}, signal?: AbortSignal): Promise<string> {
    const params = { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) };
    const onItem = ({ event }: { event: PluginEvent }): void => void this.events.push(event);
    return this.session.call('tool', params, { signal, onItem });
  }

  async toolJson(name: string, given: object | string = {}): Promise<unknown> {
    return JSON.parse(await this.tool(name, given));
  }

  hook(hook: Description['hooks'][number], body: JsonObject = {}): Promise<JsonObject> {
    return this.session.call('hook', { hook, body });
  }

  async pipe(
    body: JsonObject,
    rest: Partial<ParamsOf<typeof hostMethods.pipe>> = {},
  ): Promise<PipeOutput[]> {
    const items: PipeOutput[] = [];
    const onItem = (item: PipeOutput): void => void items.push(item);
    await this.session.call('pipe', { body, task: null, tools: {}, ...rest }, { onItem });
    return items;
  }
}
