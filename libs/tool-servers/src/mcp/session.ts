import { randomUUID } from 'node:crypto';

import {
  Client,
  type ElicitRequestParams,
  type ElicitResult,
  isSpecType,
  type JSONRPCMessage,
  ProtocolError,
  type Progress,
  type Tool,
} from '@modelcontextprotocol/client';
import type {
  Fault,
  JsonObject,
  PluginEvent,
  ResultPart,
  ServedTool,
  ServerBinding,
  ServerReport,
  ToolCatalogue,
} from '@penstock/protocol';
import { productVersion } from '@penstock/settings';
import pTimeout from 'p-timeout';

import type { Errand } from '../errand.ts';
import { answerTo, questionOf } from './elicitation.ts';
import type { Link, Means } from './link.ts';
import { catalogueOf, noteUnknownBlocks, partsOf } from './results.ts';
import { linkTo } from './transports.ts';

/** The errand keeps the deadline. This is the longest that a timer can wait. */
const NO_TIMEOUT = 2 ** 31 - 1;
const PING_MS = 5000;
const MAX_PAGES = 1000;
const IGNORE = (): void => {};

/** One connection to one server, for one user. */
export class McpSession {
  /** What is under way, all of it for one turn. */
  readonly errands = new Set<Errand>();
  isConnected = false;
  private readonly client: Client;
  private readonly link: Link;
  private readonly connecting: Promise<void>;
  private readonly progress = new Map<unknown, (progress: Progress) => void>();
  private checking: Promise<unknown> = Promise.resolve();
  private closing?: Promise<void>;
  private listChanged = false;

  constructor(
    readonly server: ServerBinding,
    means: Means,
    private readonly onClose: () => void,
  ) {
    this.link = linkTo(server, means, {
      report: (report) => this.tell(report),
      fail: (fault) => this.fail(fault),
    });
    this.link.transport.onmessage = (message) => this.overhear(message);
    this.client = new Client(
      { name: 'penstock', version: productVersion() },
      {
        capabilities: { elicitation: { form: {}, url: {} } },
        versionNegotiation: { mode: server.via === 'http' ? 'auto' : 'legacy' },
        // This subscribes, where the server needs that. `overhear` takes the notifications.
        listChanged: {
          tools: { autoRefresh: false, debounceMs: 0, onChanged: IGNORE },
        },
        listMaxPages: MAX_PAGES,
        logger: {},
      },
    );
    this.client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) =>
      this.elicit(params, mcpReq.signal),
    );
    this.connecting = this.connect();
    this.connecting.catch(IGNORE);
  }

  connected({ signal }: Errand): Promise<void> {
    return pTimeout(this.connecting, { milliseconds: Infinity, signal });
  }

  /** Asks whether the server still knows the session. An error for an answer shows that it does. */
  check({ signal }: Errand): void {
    if (!this.link.canExpire()) return;
    this.checking = this.client.ping({ signal, timeout: PING_MS }).catch((error: unknown) => {
      if (!(error instanceof ProtocolError)) void this.close();
    });
  }

  async isAlive({ signal }: Errand): Promise<boolean> {
    await this.checking;
    signal.throwIfAborted();
    return !this.closing;
  }

  async list({ signal }: Errand): Promise<ToolCatalogue> {
    this.listChanged = false;
    const options = { signal, timeout: NO_TIMEOUT, cacheMode: 'refresh' } as const;
    const hasTools = this.client.getServerCapabilities()?.tools;
    const { tools } = hasTools ? await this.client.listTools(undefined, options) : { tools: [] };
    return catalogueOf(this.client.getServerVersion(), tools);
  }

  async call(errand: Errand, tool: ServedTool, given: JsonObject): Promise<ResultPart[]> {
    const { name } = tool;
    const progressToken = randomUUID();
    let latest: Progress | undefined;
    this.progress.set(progressToken, (progress) => {
      latest = progress;
      errand.report({ event: statusOf(name, progress, false) });
    });
    try {
      const result = await this.client.callTool(
        { name, arguments: given, _meta: { progressToken } },
        {
          signal: errand.signal,
          timeout: NO_TIMEOUT,
          // Without the output schema: a call that has run is not failed for the shape of its result.
          toolDefinition: { name, inputSchema: tool.parameters as Tool['inputSchema'] },
        },
      );
      return partsOf(result);
    } finally {
      this.progress.delete(progressToken);
      if (latest) errand.report({ event: statusOf(name, latest, true) });
    }
  }

  dismiss(errand: Errand): void {
    this.errands.delete(errand);
    const detail = this.link.takeDetail?.();
    if (detail) errand.report({ detail });
    if (this.listChanged && errand.turn !== null) errand.report({ listChanged: true });
    this.listChanged = false;
  }

  close(): Promise<void> {
    this.onClose();
    return (this.closing ??= this.disconnect().catch(IGNORE));
  }

  private async connect(): Promise<void> {
    await this.client.connect(this.link.transport, { timeout: NO_TIMEOUT });
    this.isConnected = true;
  }

  private async disconnect(): Promise<void> {
    await this.link.takeLeave?.().catch(IGNORE);
    await this.client.close();
    await this.link.transport.close();
  }

  /** Comes before the client, which would drop a notification that arrives with its call's result. */
  private overhear(message: JSONRPCMessage): void {
    if (!('method' in message)) noteUnknownBlocks(message);
    else if (message.method === 'notifications/tools/list_changed') this.listChanged = true;
    else if (isSpecType.ProgressNotification(message)) {
      this.progress.get(message.params.progressToken)?.(message.params);
    }
  }

  private tell(report: ServerReport): void {
    for (const errand of this.errands) errand.report(report);
  }

  private fail(fault: Fault): void {
    for (const errand of this.errands) errand.abort(fault);
    void this.close();
  }

  private async elicit(
    request: ElicitRequestParams,
    withdrawn: AbortSignal,
  ): Promise<ElicitResult> {
    const asker = [...this.errands].findLast(({ turn }) => turn !== null);
    const question = questionOf(request);
    if (!asker || !question) return { action: 'decline' };
    const answer = asker.ask(question, withdrawn);
    for (const errand of this.errands) errand.pauseUntil(answer);
    return answerTo(request, await answer);
  }
}

function statusOf(
  name: string,
  { message, progress, total }: Progress,
  done: boolean,
): PluginEvent {
  const description = message ?? `${name}: ${progress}${total === undefined ? '' : ` of ${total}`}`;
  return { type: 'status', data: { description, done, progress, total } };
}
