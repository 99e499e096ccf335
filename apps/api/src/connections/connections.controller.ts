import { Body, Controller, Get, Post, Res } from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';

import { Returns } from '../http/returns.ts';
import { IfMatch, tagged } from '../http/revisions.ts';
import { CurrentActor } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import {
  type ConnectionsForm,
  connectionsForm,
  type ConnectionStatus,
  connectionStatus,
  connectionsView,
} from './connection-forms.ts';
import { Connections } from './connections.ts';
import { ProviderLists } from './provider-lists.ts';

@Controller('openai/config')
@Permit('admin')
export class ConnectionsController {
  constructor(
    private readonly connections: Connections,
    private readonly lists: ProviderLists,
  ) {}

  @Get()
  @Returns(connectionsView)
  async read(@Res({ passthrough: true }) reply: FastifyReply): Promise<ConnectionsForm> {
    return tagged(reply, await this.connections.read());
  }

  @Get('status')
  @Returns(z.array(connectionStatus))
  status(): Promise<ConnectionStatus[]> {
    return this.lists.statuses();
  }

  @Post('update')
  @Returns(connectionsView)
  async update(
    @Body({ schema: connectionsForm }) form: ConnectionsForm,
    @IfMatch() ifMatch: string | undefined,
    @CurrentActor() actor: Actor,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<ConnectionsForm> {
    const saved = await this.connections.update(form, ifMatch, actor);
    // A Pipelines server's filters apply from now on, even if it is down by the first turn.
    await this.lists.pipelinesServers();
    return tagged(reply, saved);
  }
}
