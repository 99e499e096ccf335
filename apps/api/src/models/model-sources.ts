import { Injectable } from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import {
  type Connection,
  epochSeconds,
  type Fault,
  type JsonObject,
  type ModelList,
  type PipelinePolicy,
} from '@penstock/protocol';

import { connectionOf, prefixOf } from '../connections/addresses.ts';
import { ListCache, type Listing } from '../connections/list-cache.ts';
import { pipelinesIn } from '../connections/pipelines-records.ts';
import {
  isPipelinesServer,
  policyOf,
  ProviderLists,
  type Server,
} from '../connections/provider-lists.ts';
import { type InstalledPlugin, PluginInspector } from '../plugins/index.ts';
import { Rests } from './rests.ts';

/** Longer than a provider gets, since the plugin's process may have to start first. */
const MANIFOLD_TIMEOUT_MS = 15_000;

/** A model by its own name, on one connection. */
export interface Route {
  model: string;
  connection: Connection;
  connectionId: string;
  pool: string;
}

export interface ProviderTarget extends Route {
  type: 'provider';
  /** The other connections that offer a model of the same id. Finding them may take a moment. */
  alternatives(): Promise<Route[]>;
  rests: Rests;
}

/** A model on a Pipelines server. It is code, and may act, so it is never called twice. */
export interface PipelineTarget extends Route {
  type: 'pipeline';
  policy: PipelinePolicy;
}

export type ModelTarget =
  | ProviderTarget
  | PipelineTarget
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
  private readonly rests = new Rests();

  constructor(
    private readonly inspector: PluginInspector,
    private readonly cache: ListCache,
    private readonly lists: ProviderLists,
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

  /** One source for each connection that is switched on. */
  async providers(): Promise<ModelSource[]> {
    const sources = (await this.lists.servers()).map((server) => {
      const source: ModelSource = this.provider(server, (id) =>
        routesTo(
          id,
          sources.filter((other) => other !== source),
        ),
      );
      return source;
    });
    return sources;
  }

  private provider(server: Server, elsewhere: (id: string) => Promise<Route[]>): ModelSource {
    const { lists, rests } = this;
    const prefix = prefixOf(server);
    const place = { connection: connectionOf(server), connectionId: server.id, pool: lists.pool };
    const offer = (model: ModelList[number]): Offer => {
      const id = prefix + model.id;
      const name = model.name === model.id ? id : model.name;
      const entry = { created: 0, owned_by: 'openai', ...model, id, name, object: 'model' };
      const route = { ...place, model: model.id };
      const target: ModelTarget =
        model.pipeline || isPipelinesServer(server)
          ? { ...route, type: 'pipeline', policy: policyOf(server, { ...model, isFilter: false }) }
          : { ...route, type: 'provider', rests, alternatives: () => elsewhere(id) };
      return { id, entry, target };
    };
    const named = server.config.model_ids ?? [];
    return {
      mayOffer: (id) => id.startsWith(prefix),
      list: async ({ allowStale }) => {
        const { models, fault }: Listing =
          named.length > 0
            ? { models: named.map((id) => ({ id, name: id })) }
            : await lists.list(server, allowStale);
        return { offers: models.filter(isModel).map(offer), fault };
      },
    };
  }
}

/** A Pipelines server lists its filters among its models. */
function isModel(entry: ModelList[number]): boolean {
  return !entry.pipeline || !pipelinesIn([entry])[0]!.isFilter;
}

async function routesTo(id: string, sources: ModelSource[]): Promise<Route[]> {
  const listings = await Promise.all(
    sources.filter((one) => one.mayOffer(id)).map((one) => one.list({ allowStale: true })),
  );
  return listings
    .flatMap(({ offers }) => offers.filter((offer) => offer.id === id))
    .flatMap(({ target }) => (target.type === 'provider' ? target : []));
}
