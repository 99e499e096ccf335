import type { Bus, ClientSession } from '@penstock/bus';
import {
  type apiMethods,
  Fault,
  type HookName,
  type hostingMethods,
  type PluginBinding,
  type Service,
  type TurnContext,
} from '@penstock/protocol';
import type { Handlers, Session } from '@penstock/rpc';

export type HostingService = Service<typeof hostingMethods, typeof apiMethods>;

/** One version of a plugin, with one user's valves. */
export interface BoundPlugin {
  binding: PluginBinding;
  hooks: HookName[];
  source(): Promise<string>;
  /** The text of the lock that the binding names, if it names one. */
  lock(): Promise<string>;
}

/** What the plugins of a session can see and do. */
export interface Surroundings {
  turn: TurnContext | null;
  traceparent?: string;
  handlers: Omit<Handlers<typeof apiMethods>, 'source' | 'lock'>;
}

const outsideTurn = (): never => {
  throw new Fault('forbidden', 'That is only possible during a turn.');
};

export const NO_TURN: Omit<Surroundings['handlers'], 'unconfined'> = {
  event: () => {},
  metadata: () => {},
  ask: () => false,
  conversation: outsideTurn,
  useTool: outsideTurn,
  runTool: outsideTurn,
};

/** Lets a worker fetch these plugins' code, and no other. */
export function codeOf(
  plugins: BoundPlugin[],
): Pick<Handlers<typeof apiMethods>, 'source' | 'lock'> {
  const ownerOf = (field: 'hash' | 'lock', hash: string): BoundPlugin => {
    const plugin = plugins.find(({ binding }) => binding[field] === hash);
    if (!plugin) throw new Fault('forbidden', 'That code is not part of this session.');
    return plugin;
  };
  return {
    source: ({ hash }) => ownerOf('hash', hash).source(),
    lock: ({ hash }) => ownerOf('lock', hash).lock(),
  };
}

/** Opens a session with one worker, for plugins that share a pool. */
export function openPlugins<S extends HostingService>(
  bus: Bus,
  service: S,
  plugins: BoundPlugin[],
  { turn, traceparent, handlers }: Surroundings,
): ClientSession<S> {
  const pool = plugins[0]!.binding.policy.pool;
  const served = { ...handlers, ...codeOf(plugins) };
  const session = bus.open<HostingService>(service, pool, served, traceparent);
  session.note('begin', {
    turn,
    plugins: plugins.map(({ binding, hooks }) => ({ ...binding, hooks })),
  });
  return session as Session<S['server'], S['client']>;
}

/** Runs a plugin outside any turn, to describe it, check its valves or list its models. */
export async function withPlugin<S extends HostingService, Result>(
  bus: Bus,
  service: S,
  plugin: BoundPlugin,
  work: (session: ClientSession<S>) => Promise<Result>,
  unconfined: () => void,
): Promise<Result> {
  const handlers = { ...NO_TURN, unconfined };
  const session = openPlugins(bus, service, [plugin], { turn: null, handlers });
  try {
    return await work(session);
  } finally {
    session.close();
  }
}
