import {
  Body,
  Controller,
  createParamDecorator,
  type ExecutionContext,
  Get,
  Post,
  Res,
} from '@nestjs/common';
import { type JsonObject, jsonObject } from '@penstock/protocol';
import type { FastifyReply } from 'fastify';

import { Returns } from '../../http/returns.ts';
import { IfMatch, tagged } from '../../http/revisions.ts';
import { CurrentRequester, type Requester } from '../../identity/caller.ts';
import { Permit } from '../../identity/permit.ts';
import { keyOf, PLUGIN_ROOTS, type PluginRequest } from '../plugin-routes.ts';
import { type ValveAddress, Valves } from './valves.ts';

const USER_VALVES = '/valves/user';

const Address = createParamDecorator((_: unknown, context: ExecutionContext): ValveAddress => {
  const request = context.switchToHttp().getRequest<PluginRequest>();
  const scope = request.routeOptions.url?.includes(USER_VALVES) ? 'userValves' : 'valves';
  return { ...keyOf(request), scope };
});

@Controller(
  PLUGIN_ROOTS.flatMap((root) => [`${root}/id/:id/valves`, `${root}/id/:id${USER_VALVES}`]),
)
@Permit('user')
export class ValvesController {
  constructor(private readonly valves: Valves) {}

  @Get()
  @Returns(jsonObject)
  async read(
    @Address() address: ValveAddress,
    @CurrentRequester() by: Requester,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<JsonObject> {
    return tagged(reply, await this.valves.read(address, by));
  }

  @Get('spec')
  @Returns(jsonObject.nullable())
  spec(
    @Address() address: ValveAddress,
    @CurrentRequester() by: Requester,
  ): Promise<JsonObject | null> {
    return this.valves.spec(address, by);
  }

  @Post('update')
  async update(
    @Address() address: ValveAddress,
    @Body({ schema: jsonObject }) form: JsonObject,
    @IfMatch() ifMatch: string | undefined,
    @CurrentRequester() by: Requester,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<JsonObject> {
    return tagged(reply, await this.valves.update(address, form, ifMatch, by));
  }
}
