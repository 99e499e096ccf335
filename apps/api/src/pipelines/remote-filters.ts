import { Injectable } from '@nestjs/common';
import {
  type Connection,
  type Description,
  Fault,
  type HookName,
  type PipelinePolicy,
} from '@penstock/protocol';

import { connectionOf, prefixOf } from '../connections/addresses.ts';
import { type Pipeline, pipelinesIn } from '../connections/pipelines-records.ts';
import { policyOf, ProviderLists, type Server } from '../connections/provider-lists.ts';
import type { ResolvedModel } from '../models/index.ts';
import type { Snapshot } from '../snapshots/snapshots.ts';

/** Hooks that run on a Pipelines server. To a turn, `plugin` says as much as an installed one. */
export interface RemoteFilter {
  plugin: {
    kind: 'pipeline';
    id: string;
    priority: number;
    policy: PipelinePolicy & { pool: string };
    description: Pick<Description, 'outletEdits' | 'fileHandler'>;
  };
  hooks: HookName[];
  remote: { connection: Connection; connectionId: string; id: string; isModel: boolean };
}

/** Nothing tells whether a server's outlet edits, so each may. */
const description = { outletEdits: true, fileHandler: false };

/** Finds the filters that Pipelines servers have for a model. */
@Injectable()
export class RemoteFilters {
  constructor(private readonly lists: ProviderLists) {}

  async for(model: ResolvedModel, snapshot: Snapshot): Promise<RemoteFilter[]> {
    const servers = await snapshot.read('pipelines servers', () => this.lists.pipelinesServers());
    if (servers.length === 0) return [];
    const found = await Promise.all(servers.map((server) => this.on(server, model)));
    // A server that is connected twice still runs each hook once.
    const keyOf = ({ remote, hooks }: RemoteFilter): string =>
      JSON.stringify([remote.connection.url, remote.id, hooks]);
    return [...new Map(found.flat().map((one) => [keyOf(one), one])).values()];
  }

  private async on(server: Server, model: ResolvedModel): Promise<RemoteFilter[]> {
    const { target } = model;
    const own = target.type !== 'pipe' && target.connectionId === server.id && target.model;
    const names = new Set(['*', model.id, model.baseId, own]);
    const filters = (await this.pipelinesOn(server))
      .filter(({ isFilter, targets }) => isFilter && targets.some((one) => names.has(one)))
      .map((filter) => this.hooksOf(server, filter, ['inlet', 'outlet']));
    if (own === false) return filters;

    // A model's own hooks are the nearest to it: the last inlet, and the first outlet.
    const pipe = { id: own, isFilter: false };
    return [
      this.hooksOf(server, { ...pipe, priority: -Infinity }, ['outlet']),
      ...filters,
      this.hooksOf(server, { ...pipe, priority: Infinity }, ['inlet']),
    ];
  }

  /** A server that cannot be listed has the filters that it last had, and their policies decide. */
  private async pipelinesOn(server: Server): Promise<Pipeline[]> {
    const { models, fault } = await this.lists.list(server, false);
    const pipelines = fault ? server.record?.pipelines : pipelinesIn(models);
    if (pipelines) return pipelines;
    const message = `A Pipelines server has never said which filters it has. ${fault!.message}`;
    throw new Fault('provider_error', message, { status: 503 });
  }

  private hooksOf(
    server: Server,
    pipeline: Omit<Pipeline, 'targets'>,
    hooks: HookName[],
  ): RemoteFilter {
    const { id, isFilter, priority } = pipeline;
    const policy = { ...policyOf(server, pipeline), pool: this.lists.pool };
    const name = `pipeline:${prefixOf(server)}${id}`;
    return {
      plugin: { kind: 'pipeline', id: name, priority, policy, description },
      hooks,
      remote: { connection: connectionOf(server), connectionId: server.id, id, isModel: !isFilter },
    };
  }
}
