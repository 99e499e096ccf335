import { Inject, Injectable } from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import { Bus } from '@penstock/bus';
import {
  type Connection,
  type Fault,
  type JsonObject,
  type ModelList,
  providerService,
} from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';

import type { Provider } from '../connections/connection-forms.ts';
import { epochSeconds } from '../http/time.ts';
import { type InstalledPlugin, PluginInspector } from '../plugins/index.ts';
import { ListCache, type Listing } from './list-cache.ts';

const PROVIDER_TIMEOUT_MS = 5000;
/** Longer, since the plugin's process may have to start first. */
const MANIFOLD_TIMEOUT_MS = 15_000;

export type ModelTarget =
  | { type: 'provider'; model: string; connection: Connection; connectionId: string; pool: string }
  | { type: 'pipe'; model: string; plugin: InstalledPlugin };

/** A model as a provider or a pipe offers it, before any preset. */
export interface Offer {
  id: string;
  entry: JsonObject & { id: string; name: string };
  target: ModelTarget;
}

export interface ModelSource {
  /** The pipe, if it is one. */
  plugin?: InstalledPlugin;
  /** Says without asking whether a model of this id could come from here. */
  mayOffer(id: string): boolean;
  list(options: { allowStale: boolean }): Promise<{ offers: Offer[]; fault?: Fault }>;
}

@Injectable()
export class ModelSources {
  constructor(
    private readonly bus: Bus,
    private readonly inspector: PluginInspector,
    private readonly cache: ListCache,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  pipe(plugin: InstalledPlugin, actor: Actor): ModelSource {
    const offer = (id: string, name: string): Offer => ({
      id,
      entry: {
        id,
        name,
        object: 'model',
        created: epochSeconds(plugin.createdAt),
        owned_by: 'openai',
        pipe: { type: 'pipe' },
        has_user_valves: plugin.description.userValves !== null,
      },
      target: { type: 'pipe', model: id, plugin },
    });
    if (!plugin.description.manifold) {
      const offers = [offer(plugin.id, plugin.name)];
      return { plugin, mayOffer: (id) => id === plugin.id, list: async () => ({ offers }) };
    }

    const request = {
      key: JSON.stringify([
        plugin.versionId,
        plugin.valves.seal,
        plugin.policyChoices.seal,
        plugin.trial && plugin.valves.value,
      ]),
      label: `The function "${plugin.id}"`,
      timeoutMs: MANIFOLD_TIMEOUT_MS,
      load: (signal: AbortSignal) => this.inspector.models(plugin, actor, signal),
    };
    return {
      plugin,
      mayOffer: (id) => id.startsWith(`${plugin.id}.`),
      list: async ({ allowStale }) => {
        const { models, fault } = await this.cache.get(request, allowStale);
        return { offers: models.map(({ id, name }) => offer(`${plugin.id}.${id}`, name)), fault };
      },
    };
  }

  provider({ id: connectionId, url, key, config }: Provider): ModelSource {
    const connection = { url, key: config.auth_type === 'none' ? '' : key };
    const pool = this.settings.PENSTOCK_PROVIDER_POOL;
    const prefix = config.prefix_id ? `${config.prefix_id}.` : '';
    const offer = (model: ModelList[number]): Offer => {
      const id = prefix + model.id;
      const name = model.name === model.id ? id : model.name;
      const entry = { created: 0, owned_by: 'openai', ...model, id, name, object: 'model' };
      return {
        id,
        entry,
        target: { type: 'provider', model: model.id, connection, connectionId, pool },
      };
    };
    const request = {
      key: JSON.stringify(connection),
      label: `The connection ${connectionId}`,
      timeoutMs: PROVIDER_TIMEOUT_MS,
      load: (signal: AbortSignal) => this.askProvider(connection, signal),
    };
    return {
      mayOffer: (id) => id.startsWith(prefix),
      list: async ({ allowStale }) => {
        const { models, fault }: Listing = config.model_ids?.length
          ? { models: config.model_ids.map((id) => ({ id, name: id })) }
          : await this.cache.get(request, allowStale);
        return { offers: models.map(offer), fault };
      },
    };
  }

  private async askProvider(connection: Connection, signal: AbortSignal): Promise<ModelList> {
    const session = this.bus.open(providerService, this.settings.PENSTOCK_PROVIDER_POOL, {});
    try {
      return await session.call('models', connection, { signal });
    } finally {
      session.close();
    }
  }
}
