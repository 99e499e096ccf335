import {
  Fault,
  type FaultCode,
  type JsonObject,
  toolService,
  type ToolSpec,
} from '@penstock/protocol';
import type { ToolUse } from '@penstock/turn';

import { may } from '../../access/index.ts';
import type { InstalledPlugin, PluginCatalogue } from '../../plugins/index.ts';
import type { Performer } from '../planning/performers.ts';
import type { Step } from '../running/ledger.ts';
import { vetting } from '../running/plugin-events.ts';
import { pluginStep } from '../running/steps.ts';
import type { CallContext, ToolProvider, ToolSource, Viewer } from './tool-source.ts';

/** After these the session is of no more use, and the next call opens another. */
const SESSION_ENDING = new Set<FaultCode>([
  'timeout',
  'plugin_crashed',
  'no_worker',
  'limit_exceeded',
]);

export function pluginToolProvider(
  catalogue: PluginCatalogue,
  bind: (plugin: InstalledPlugin, viewer: Viewer) => Promise<Performer>,
): ToolProvider {
  return {
    find: async (id, viewer) => {
      const found = await viewer.snapshot.read(`tool ${id}`, () => catalogue.find('tool', id));
      if (!found?.isActive || !may(viewer.caller, 'read', found)) return undefined;
      return new PluginTools(await bind(found, viewer));
    },
    ids: ({ snapshot }) =>
      snapshot.read('tools', async () => (await catalogue.all('tool')).map(({ id }) => id)),
  };
}

/** The methods of one tool plugin. */
export class PluginTools implements ToolSource {
  readonly id: string;
  readonly specs: ToolSpec[];
  readonly citation?: boolean | null;
  readonly handlesFiles: boolean;
  readonly chains?: string[];

  constructor(private readonly owner: Performer) {
    const { id, description } = owner.plugin;
    this.id = id;
    this.specs = description.tools;
    this.citation = description.citation;
    this.handlesFiles = description.fileHandler;
    this.chains = description.chains;
  }

  step(action: string, hook: string, detail?: JsonObject): Step {
    return pluginStep(action, this.owner.plugin, hook, detail);
  }

  /** Calls share a session, and so `self`, for as long as the plugin's settings stay the same. */
  async call(use: ToolUse, context: CallContext): Promise<string> {
    const { owner } = this;
    const { sessions, kept, listener, depth, signal } = context;
    const isChain = owner.plugin.description.style === 'run';
    const session = kept.get(`${depth} ${this.id}`, JSON.stringify(owner.binding), () =>
      sessions.withPlugins(toolService, [owner], {
        onEvent: (event) => void listener({ event }),
        runTool: isChain ? (link, taking) => context.follow(link, taking) : undefined,
      }),
    );
    try {
      return await session.call('tool', use, { signal, onItem: vetting(owner, listener) });
    } catch (error) {
      if (SESSION_ENDING.has(Fault.from(error).code)) kept.forget(session);
      throw error;
    }
  }

  keepingVersionOf(earlier: ToolSource): ToolSource {
    const [pinned, now] = [(earlier as PluginTools).owner, this.owner];
    if (now.plugin.versionId === pinned.plugin.versionId) return this;
    const { hash, lock, ticket } = pinned.binding;
    const secrets = [...pinned.binding.secrets, ...now.binding.secrets];
    const binding = { ...now.binding, hash, lock, ticket, secrets };
    return new PluginTools({ ...pinned, binding });
  }
}
