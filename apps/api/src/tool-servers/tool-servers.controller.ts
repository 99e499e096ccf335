import {
  BadRequestException,
  Body,
  Controller,
  Get,
  NotFoundException,
  Post,
  Res,
} from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import { Fault } from '@penstock/protocol';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';

import { Returns } from '../http/returns.ts';
import { IfMatch, type Revision, tagged } from '../http/revisions.ts';
import { CurrentActor } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { formOf, withForm } from './server-edits.ts';
import {
  type ServerForm,
  serverForm,
  type ServersForm,
  serversForm,
  type ToolServer,
} from './server-forms.ts';
import { ServerRegistry } from './server-registry.ts';
import { type ServerStatus, serverStatus, statusOf } from './server-views.ts';

const refreshForm = z.object({ id: z.string() });

@Controller('api/v1/configs/tool_servers')
@Permit('admin')
export class ToolServersController {
  constructor(private readonly registry: ServerRegistry) {}

  @Get()
  @Returns(serversForm)
  async read(@Res({ passthrough: true }) reply: FastifyReply): Promise<ServersForm> {
    return shown(reply, await this.registry.read());
  }

  @Post()
  @Returns(serversForm)
  async update(
    @Body({ schema: serversForm }) form: ServersForm,
    @IfMatch() ifMatch: string | undefined,
    @CurrentActor() actor: Actor,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<ServersForm> {
    return shown(reply, await this.registry.update(form.TOOL_SERVER_CONNECTIONS, ifMatch, actor));
  }

  /** Lists a server's tools without saving it. */
  @Post('verify')
  @Returns(serverStatus)
  async verify(
    @Body({ schema: serverForm }) form: ServerForm,
    @CurrentActor() actor: Actor,
  ): Promise<ServerStatus> {
    const { value: stored } = await this.registry.read();
    const server = { ...withForm(stored, form, stored.length), isEnabled: true };
    await this.registry.refuseUnreviewed(server, stored, actor);
    let wantsToken = false;
    try {
      const catalogue = await this.registry.listings.ask(server.id, server.binding, {
        actor,
        onReport: (report) => (wantsToken ||= 'challenge' in report),
      });
      return statusOf(server, { catalogue, checkedAt: new Date() });
    } catch (error) {
      if (wantsToken && server.listsPerUser) return statusOf(server, undefined);
      throw error instanceof Fault ? new BadRequestException(error.message) : error;
    }
  }

  @Get('status')
  @Returns(z.array(serverStatus))
  async status(): Promise<ServerStatus[]> {
    const { value: servers } = await this.registry.read();
    const { listings } = this.registry;
    return Promise.all(servers.map(async (one) => statusOf(one, await listings.read(one.binding))));
  }

  @Post('refresh')
  @Returns(serverStatus)
  async refresh(
    @Body({ schema: refreshForm }) { id }: z.infer<typeof refreshForm>,
    @CurrentActor() actor: Actor,
  ): Promise<ServerStatus> {
    const server = (await this.registry.read()).value.find((one) => one.id === id);
    if (!server) throw new NotFoundException(`There is no tool server with the id "${id}".`);
    if (server.listsPerUser || !server.isEnabled) return statusOf(server, undefined);
    return statusOf(server, await this.registry.listings.refresh(id, server.binding, { actor }));
  }
}

function shown(reply: FastifyReply, servers: Revision<ToolServer[]>): ServersForm {
  return { TOOL_SERVER_CONNECTIONS: tagged(reply, servers).map(formOf) };
}
