import { createHash } from 'node:crypto';

import { Body, Controller, Delete, Get, Inject, Param, Post, Query, Req } from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import {
  Fault,
  type JsonObject,
  jsonObject,
  type PipelinePolicy,
  pipelinePolicy,
} from '@penstock/protocol';
import { MEGABYTE, SETTINGS, type Settings } from '@penstock/settings';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';

import { ReviewRule } from '../access/review-rule.ts';
import type { NewFile } from '../files/index.ts';
import { receiveForm } from '../files/multipart.ts';
import { Returns } from '../http/returns.ts';
import { InvalidInput } from '../http/validation.ts';
import { CurrentActor } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { PipelineValves } from './pipeline-valves.ts';
import { PipelinesAdministration } from './pipelines-administration.ts';
import {
  addForm,
  deleteForm,
  pipelineId,
  pipelinesView,
  type PolicyForm,
  policyForm,
  type ServerQuery,
  serverQuery,
  serversView,
  uploadForm,
} from './pipelines-forms.ts';

const Id = (): ParameterDecorator => Param('id', { schema: pipelineId });
const OnServer = (): ParameterDecorator => Query({ schema: serverQuery });

@Controller('api/v1/pipelines')
@Permit('admin')
export class PipelinesController {
  constructor(
    private readonly servers: PipelinesAdministration,
    private readonly valves: PipelineValves,
    private readonly rule: ReviewRule,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Get('list')
  @Returns(serversView)
  async list(): Promise<z.infer<typeof serversView>> {
    return { data: (await this.servers.servers()).map(({ url, idx }) => ({ url, idx })) };
  }

  @Get()
  @Returns(pipelinesView)
  async pipelines(@OnServer() { urlIdx }: ServerQuery): Promise<z.infer<typeof pipelinesView>> {
    const server = await this.servers.server(urlIdx);
    return pipelinesView.parse(await this.servers.read(server, 'pipelines'));
  }

  @Post('upload')
  async upload(@Req() request: FastifyRequest, @CurrentActor() actor: Actor): Promise<JsonObject> {
    await this.refuseUnreviewedCode(actor);
    const { stored, fields } = await receiveForm(request, (file) => this.sourceOf(file));
    const { data: form, error } = uploadForm.safeParse({ ...fields, name: stored.name });
    if (error) throw new InvalidInput(z.prettifyError(error));
    const file = { name: form.name, base64: stored.bytes.toString('base64') };
    const sha256 = createHash('sha256').update(stored.bytes).digest('hex');
    return this.servers.change(
      await this.servers.server(form.urlIdx),
      { method: 'POST', path: ['pipelines', 'upload'], file },
      { action: 'pipeline.create', actor, detail: { file: form.name, sha256 } },
    );
  }

  @Post('add')
  async add(
    @Body({ schema: addForm }) { urlIdx, url }: z.infer<typeof addForm>,
    @CurrentActor() actor: Actor,
  ): Promise<JsonObject> {
    await this.refuseUnreviewedCode(actor);
    // A link to a private file has its token in the query.
    const { origin, pathname } = new URL(url);
    return this.servers.change(
      await this.servers.server(urlIdx),
      { method: 'POST', path: ['pipelines', 'add'], json: { url } },
      { action: 'pipeline.create', actor, detail: { from: origin + pathname } },
    );
  }

  @Delete('delete')
  async delete(
    @Body({ schema: deleteForm }) { urlIdx, id }: z.infer<typeof deleteForm>,
    @CurrentActor() actor: Actor,
  ): Promise<JsonObject> {
    return this.servers.change(
      await this.servers.server(urlIdx),
      { method: 'DELETE', path: ['pipelines', 'delete'], json: { id } },
      { action: 'pipeline.delete', actor, detail: { pipeline_id: id } },
    );
  }

  @Get(':id/valves')
  @Returns(jsonObject)
  readValves(@Id() id: string, @OnServer() { urlIdx }: ServerQuery): Promise<JsonObject> {
    return this.valves.read(urlIdx, id);
  }

  @Get(':id/valves/spec')
  @Returns(jsonObject.nullable())
  valvesSpec(@Id() id: string, @OnServer() { urlIdx }: ServerQuery): Promise<JsonObject | null> {
    return this.valves.spec(urlIdx, id);
  }

  @Post(':id/valves/update')
  updateValves(
    @Id() id: string,
    @OnServer() { urlIdx }: ServerQuery,
    @Body({ schema: jsonObject }) form: JsonObject,
    @CurrentActor() actor: Actor,
  ): Promise<JsonObject> {
    return this.valves.update(urlIdx, id, form, actor);
  }

  @Get(':id/policy')
  @Returns(pipelinePolicy)
  policy(@Id() id: string, @OnServer() { urlIdx }: ServerQuery): Promise<PipelinePolicy> {
    return this.servers.policy(urlIdx, id);
  }

  @Post(':id/policy')
  updatePolicy(
    @Id() id: string,
    @OnServer() { urlIdx }: ServerQuery,
    @Body({ schema: policyForm }) form: PolicyForm,
    @CurrentActor() actor: Actor,
  ): Promise<PipelinePolicy> {
    return this.servers.updatePolicy(urlIdx, id, form, actor);
  }

  /** A server runs what it is sent at once, so nobody could approve it first. */
  private refuseUnreviewedCode(actor: Actor): Promise<void> {
    return this.rule.checkUnreviewable({ action: 'pipeline.create', actor }, 'A Pipelines server');
  }

  private async sourceOf({ name, bytes }: NewFile): Promise<{ name: string; bytes: Buffer }> {
    const limit = this.settings.PENSTOCK_MAX_SOURCE_MB;
    const parts: Uint8Array[] = [];
    let size = 0;
    for await (const part of bytes) {
      if ((size += part.length) > limit * MEGABYTE) {
        const message = `A pipeline may be at most ${limit} MB (PENSTOCK_MAX_SOURCE_MB).`;
        throw new Fault('limit_exceeded', message);
      }
      parts.push(part);
    }
    return { name, bytes: Buffer.concat(parts) };
  }
}
