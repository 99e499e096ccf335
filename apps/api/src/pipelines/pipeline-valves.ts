import { Injectable } from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import { Fault, type JsonObject } from '@penstock/protocol';

import type { Server } from '../connections/provider-lists.ts';
import { ValveSchema } from '../plugins/valves/valve-schema.ts';
import { PipelinesAdministration } from './pipelines-administration.ts';

/** Valves that live on a Pipelines server. Their secrets read as placeholders, as a plugin's do. */
@Injectable()
export class PipelineValves {
  constructor(private readonly servers: PipelinesAdministration) {}

  async spec(urlIdx: number, id: string): Promise<JsonObject | null> {
    return (await this.schemaOf(await this.servers.server(urlIdx), id)).spec();
  }

  async read(urlIdx: number, id: string): Promise<JsonObject> {
    const [schema, values] = await this.load(await this.servers.server(urlIdx), id);
    return schema.show(values);
  }

  /** The server would reset the valves that a form leaves out, so it is sent them all. */
  async update(urlIdx: number, id: string, form: JsonObject, actor: Actor): Promise<JsonObject> {
    const server = await this.servers.server(urlIdx);
    const [schema, current] = await this.load(server, id);
    const json = schema.apply(form, current);
    const saved = await this.servers
      .change(
        server,
        { method: 'POST', path: [id, 'valves', 'update'], json, secrets: schema.secrets(json) },
        {
          action: 'pipeline.update_valves',
          actor,
          detail: { pipeline_id: id, fields: Object.keys(form) },
        },
      )
      .catch(asRefusal);
    return schema.show(saved);
  }

  private load(server: Server, id: string): Promise<[ValveSchema, JsonObject]> {
    return Promise.all([this.schemaOf(server, id), this.servers.read(server, id, 'valves')]);
  }

  private async schemaOf(server: Server, id: string): Promise<ValveSchema> {
    return new ValveSchema(await this.servers.read(server, id, 'valves', 'spec'));
  }
}

/** The server refuses values with a 500. */
function asRefusal(error: unknown): never {
  const isRefusal = error instanceof Fault && error.data.status === 500;
  throw isRefusal ? new Fault('invalid_valves', error.message) : error;
}
