import { Injectable, NotFoundException } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { log } from '@penstock/logging';
import {
  type JsonObject,
  type PipelinePolicy,
  type PipelinesRequest,
  withoutNulls,
} from '@penstock/protocol';

import { connectionOf } from '../connections/addresses.ts';
import { Connections } from '../connections/connections.ts';
import {
  type Pipeline,
  pipelineChoices,
  PipelinesRecords,
} from '../connections/pipelines-records.ts';
import { policyOf, ProviderLists, type Server } from '../connections/provider-lists.ts';
import type { PolicyForm } from './pipelines-forms.ts';

/** What administrators do to Pipelines servers, each named by its position among the connections. */
@Injectable()
export class PipelinesAdministration {
  constructor(
    private readonly connections: Connections,
    private readonly lists: ProviderLists,
    private readonly records: PipelinesRecords,
    private readonly audit: AuditLog,
  ) {}

  async servers(): Promise<(Server & { idx: number })[]> {
    const [servers, all] = await Promise.all([
      this.lists.pipelinesServers(),
      this.connections.all(),
    ]);
    return servers.map((one) => ({ ...one, idx: all.findIndex(({ id }) => id === one.id) }));
  }

  async server(urlIdx: number): Promise<Server> {
    const server = (await this.servers()).find(({ idx }) => idx === urlIdx);
    if (server) return server;
    throw new NotFoundException(`No Pipelines server is connected at position ${urlIdx}.`);
  }

  read(server: Server, ...path: string[]): Promise<JsonObject> {
    return this.send(server, { method: 'GET', path });
  }

  /** Lists the server again afterwards, so that the next turn on any replica sees the change. */
  async change(
    server: Server,
    request: PipelinesRequest,
    { action, actor, detail }: { action: string; actor: Actor; detail?: JsonObject },
  ): Promise<JsonObject> {
    const event = { action, actor, detail: { url: server.url, ...detail } };
    try {
      return await this.audit.attempt(event, () => this.send(server, request));
    } finally {
      await this.lists.refresh(server).catch((error: unknown) => {
        log.warn({ reason: String(error) }, 'A Pipelines server was not listed after a change');
      });
    }
  }

  async policy(urlIdx: number, id: string): Promise<PipelinePolicy> {
    const server = await this.server(urlIdx);
    return policyOf(server, pipelineOn(server, id));
  }

  /** Changes only the fields that the form names. It needs no answer from the server. */
  async updatePolicy(
    urlIdx: number,
    id: string,
    form: PolicyForm,
    actor: Actor,
  ): Promise<PipelinePolicy> {
    const server = await this.server(urlIdx);
    await this.records.choose(
      server.url,
      pipelineOn(server, id).id,
      (choices) => pipelineChoices.parse(withoutNulls({ ...choices, ...form })),
      { actor, detail: form },
    );
    return this.policy(urlIdx, id);
  }

  private send(server: Server, request: PipelinesRequest): Promise<JsonObject> {
    const connection = connectionOf(server);
    return this.lists.ask((session) => session.call('manage', { ...request, connection }));
  }
}

function pipelineOn({ record }: Server, id: string): Pipeline {
  const pipeline = record?.pipelines?.find((one) => one.id === id);
  if (pipeline) return pipeline;
  throw new NotFoundException(`The server lists no filter or model with the id "${id}".`);
}
