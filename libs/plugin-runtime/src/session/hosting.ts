import {
  type apiMethods,
  Fault,
  type hostingMethods,
  type MetadataPatch,
  patched,
  type PlatformAccess,
  type PluginBinding,
  type TurnContext,
  type workerMethods,
} from '@penstock/protocol';
import type { Handlers, Session } from '@penstock/rpc';

import type { Environments } from '../environments.ts';
import type { PlatformDoor } from '../platform/platform-door.ts';
import type { Code, ProcessPool } from '../process/process-pool.ts';
import { HostedPlugin, type Outside } from './hosted-plugin.ts';

export type ApiSession = Pick<
  Session<typeof apiMethods, typeof hostingMethods>,
  'call' | 'note' | 'onEnd'
>;

const CANCELLED = new Fault('cancelled', 'The work was cancelled.');

/** The plugins of one session with the API, and what passes between them and it. */
export class Hosting implements Outside {
  plugins: HostedPlugin[] = [];
  private context: TurnContext | null = null;

  /** What every worker serves alike. */
  readonly handlers: Handlers<typeof hostingMethods> = {
    begin: ({ plugins, turn }) => {
      this.context = turn;
      this.plugins = plugins.map((binding) => new HostedPlugin(binding, this.pool, this));
    },
    metadata: (patch) => this.spread(patch),
    checkValves: (params, { signal }) => this.plugin.call('checkValves', params, { signal }),
    valveOptions: (params, { signal }) => this.plugin.call('valveOptions', params, { signal }),
    describe: () => this.plugin.describe(),
  };

  constructor(
    private readonly api: ApiSession,
    private readonly pool: ProcessPool,
    private readonly environments: Environments,
    private readonly door: PlatformDoor,
  ) {
    api.onEnd(() => {
      for (const plugin of this.plugins) plugin.close(CANCELLED);
    });
  }

  /** Only a session for filters has several. */
  get plugin(): HostedPlugin {
    const [plugin] = this.plugins;
    if (!plugin) throw new Fault('internal', 'A call came before `begin`.');
    return plugin;
  }

  turn(): TurnContext | null {
    return this.context;
  }

  platformFor({ capability }: PluginBinding): PlatformAccess | null {
    return this.door.accessWith(capability);
  }

  async codeOf(binding: PluginBinding): Promise<Code> {
    const source = await this.api.call('source', { hash: binding.hash });
    const fetchLock = (hash: string): Promise<string> => this.api.call('lock', { hash });
    return { source, host: await this.environments.hostFor(source, binding, fetchLock) };
  }

  handlersFor(from: HostedPlugin): Handlers<typeof workerMethods> {
    const { api } = this;
    const plugin = from.binding.id;
    return {
      event: (event) => api.note('event', { plugin, event: from.scrub(event) }),
      ask: (event, { signal }) =>
        from.excuse(api.call('ask', { plugin, event: from.scrub(event) }, { signal })),
      useTool: (params, { signal }) => from.excuse(api.call('useTool', params, { signal })),
      platform: (params, call) => this.door.call(from.binding.capability, params, call),
      runTool: (link, { signal }) => from.excuse(api.call('runTool', link, { signal })),
      conversation: () => api.call('conversation', null),
      metadata: (patch) => {
        this.spread(patch, from);
        api.note('metadata', patch);
      },
    };
  }

  private spread(patch: MetadataPatch, author?: HostedPlugin): void {
    if (this.context) this.context.metadata = patched(this.context.metadata, patch);
    for (const plugin of this.plugins) if (plugin !== author) plugin.patchMetadata(patch);
  }
}
