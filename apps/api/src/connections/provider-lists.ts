import { Inject, Injectable } from '@nestjs/common';
import { Bus, type ClientSession } from '@penstock/bus';
import { type ModelList, type PipelinePolicy, providerService } from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';

import { connectionOf } from './addresses.ts';
import type { ConnectionStatus, Provider } from './connection-forms.ts';
import { Connections } from './connections.ts';
import { ListCache, type Listing } from './list-cache.ts';
import {
  type Pipeline,
  pipelinesIn,
  PipelinesRecords,
  type ServerRecord,
} from './pipelines-records.ts';

const TIMEOUT_MS = 5000;

/** A connection, with what is stored of it if it has ever been a Pipelines server. */
export interface Server extends Provider {
  record?: ServerRecord;
}

export function isPipelinesServer({ config, record }: Server): boolean {
  return config.provider === 'pipelines' || Boolean(record?.pipelines);
}

export function policyOf(
  { record }: Server,
  { id, isFilter }: Pick<Pipeline, 'id' | 'isFilter'>,
): PipelinePolicy {
  return {
    timeout_seconds: isFilter ? 60 : 300,
    concurrency: 256,
    outlet: 'hold',
    on_error: 'block',
    ...record?.policies.find((one) => one.id === id)?.choices,
  };
}

/** Asks connections what they offer, and notes those that turn out to be Pipelines servers. */
@Injectable()
export class ProviderLists {
  readonly pool: string;

  constructor(
    private readonly bus: Bus,
    private readonly cache: ListCache,
    private readonly connections: Connections,
    private readonly records: PipelinesRecords,
    @Inject(SETTINGS) settings: Settings,
  ) {
    this.pool = settings.PENSTOCK_PROVIDER_POOL;
  }

  /** The connections that are switched on. */
  async servers(): Promise<Server[]> {
    const [providers, records] = await Promise.all([
      this.connections.enabled(),
      this.records.all(),
    ]);
    return providers.map((provider) => ({ ...provider, record: records[provider.url] }));
  }

  /** Of every connection, in the order of the list. */
  async statuses(): Promise<ConnectionStatus[]> {
    const [all, enabled] = await Promise.all([this.connections.all(), this.servers()]);
    return Promise.all(all.map(({ id }) => this.statusOf(enabled.find((one) => one.id === id))));
  }

  /** Asks each connection that could be one, unless it has been asked before. */
  async pipelinesServers(): Promise<Server[]> {
    const unknown = (await this.servers()).filter(
      (one) => !isPipelinesServer(one) && !connectionOf(one).api && !one.config.model_ids?.length,
    );
    await Promise.all(unknown.map((server) => this.list(server, true)));
    return (await this.servers()).filter(isPipelinesServer);
  }

  /** The stored record is in the key, so what one replica learns outdates every replica's list. */
  list(server: Server, allowStale: boolean): Promise<Listing> {
    const request = {
      key: JSON.stringify([connectionOf(server), server.record?.pipelines]),
      label: `The connection ${server.id}`,
      timeoutMs: TIMEOUT_MS,
      load: (signal: AbortSignal) => this.refresh(server, signal),
    };
    return this.cache.get(request, allowStale);
  }

  async refresh(server: Server, signal = AbortSignal.timeout(TIMEOUT_MS)): Promise<ModelList> {
    const { models, pipelines } = await this.ask((session) =>
      session.call('models', connectionOf(server), { signal }),
    );
    if (pipelines || server.record?.pipelines) {
      await this.records.remember(server.url, pipelines ? pipelinesIn(models) : null);
    }
    return models;
  }

  async ask<Answer>(
    question: (session: ClientSession<typeof providerService>) => Promise<Answer>,
  ): Promise<Answer> {
    const session = this.bus.open(providerService, this.pool, {});
    try {
      return await question(session);
    } finally {
      session.close();
    }
  }

  private async statusOf(server: Server | undefined): Promise<ConnectionStatus> {
    if (!server) return { state: 'disabled', error: null, models: [] };
    const given = server.config.model_ids;
    if (given?.length) return { state: 'unchecked', error: null, models: given };
    const { models, fault } = await this.list(server, false);
    const state = fault ? 'failing' : 'ready';
    return { state, error: fault?.message ?? null, models: models.map(({ id }) => id) };
  }
}
