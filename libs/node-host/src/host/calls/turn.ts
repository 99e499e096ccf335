import { setImmediate as nextPass } from 'node:timers/promises';

import {
  Fault,
  type hostMethods,
  isObject,
  type PluginEvent,
  type workerMethods,
} from '@penstock/protocol';
import type { ParamsOf, Served, Session } from '@penstock/rpc';
import type { Context, Platform, User } from '@penstock/sdk';

import type { LoadedPlugin } from '../plugin/loaded-plugin.ts';
import { Metadata } from './metadata.ts';

export type WorkerSession = Session<typeof workerMethods, typeof hostMethods>;
export type EventCall = Served<{ event: PluginEvent }>;

type Lasting = Pick<Context, 'valves' | 'state' | 'turnState'>;

/** One session's view of the plugin: its valves, its user's state and its metadata. */
export class Turn {
  readonly metadata: Metadata;
  private lasting?: Lasting;
  private userValves?: unknown;

  constructor(
    readonly plugin: LoadedPlugin,
    readonly session: WorkerSession,
    private readonly begin: ParamsOf<typeof hostMethods.begin>,
  ) {
    this.metadata = new Metadata(begin.turn?.metadata ?? {});
  }

  get envelope(): object | undefined {
    return this.begin.envelope;
  }

  /** Events go to `items` while the call runs, which keeps them in order with its output. */
  async withContext<Result>(
    { signal }: Served,
    run: (context: Context) => Result | Promise<Result>,
    items?: EventCall,
  ): Promise<Result> {
    const { session, plugin, metadata, begin } = this;
    const userValves = (): unknown =>
      (this.userValves ??= plugin.valves.userValves.build(begin.userValves));
    const turn = (): NonNullable<typeof begin.turn> => {
      if (!begin.turn) throw new Fault('plugin_error', 'This call belongs to no turn or user.');
      return begin.turn;
    };
    const send = async (event: PluginEvent): Promise<void> => {
      if (items) await items.send({ event });
      else session.note('event', event);
      // A loop that only emits must still let its cancellation in.
      await nextPass();
      signal.throwIfAborted();
    };
    const platform = (operation: string, params: unknown, onItem?: () => void): Promise<unknown> =>
      session.call('platform', { operation, params }, { signal, onItem });

    const context: Context = {
      ...(this.lasting ??= this.start()),
      id: plugin.id,
      signal,
      oauthToken: begin.oauthToken ?? null,
      get userValves() {
        return userValves();
      },
      get metadata() {
        return metadata.share();
      },
      get user() {
        return turn().user as unknown as User;
      },
      get model() {
        return turn().model;
      },
      get request() {
        return turn().request;
      },
      emit: (event) => send(checked(event)),
      ask: (question) => session.call('ask', checked(question), { signal }),
      conversation: () => session.call('conversation', null, { signal }),
      platform: platform as Platform,
    };
    try {
      return await run(context);
    } finally {
      items = undefined;
    }
  }

  sendMetadata(): void {
    const patch = this.metadata.takeEdits();
    if (patch) this.session.note('metadata', patch);
  }

  /** On first use, so that valves can be checked while the stored ones are invalid. */
  private start(): Lasting {
    const { plugin, begin } = this;
    const valves = plugin.valves.valves.build(begin.valves);
    const lease = plugin.state.lease(begin.turn?.user.id ?? '');
    this.session.onEnd(() => lease.release());
    return { valves, state: lease.state, turnState: plugin.definition.turnState?.() ?? {} };
  }
}

function checked(event: unknown): PluginEvent {
  if (isObject(event) && typeof event['type'] === 'string') return event as PluginEvent;
  throw new TypeError("An event must be an object with a type, such as { type: 'status', data }");
}
