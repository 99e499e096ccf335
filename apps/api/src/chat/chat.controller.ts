import { Body, Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import { type ChatRequest, chatRequest, compiled } from '@penstock/protocol';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';

import { type Caller, CurrentCaller } from '../identity/caller.ts';
import { Permit, RechecksCaller } from '../identity/permit.ts';
import { TurnLimits } from '../turns/turn-limits.ts';
import { TurnRegistry } from '../turns/turn-registry.ts';
import { Conductor } from './conductor.ts';
import { rejoin } from './responses/rejoin.ts';

const answerForm = z.object({ value: z.unknown() });

@Controller()
@Permit('chat')
export class ChatController {
  constructor(
    private readonly conductor: Conductor,
    private readonly turns: TurnRegistry,
    private readonly limits: TurnLimits,
  ) {}

  @Post(['v1/chat/completions', 'api/chat/completions', 'api/v1/chat/completions'])
  @RechecksCaller()
  complete(
    @Body({ schema: compiled(chatRequest) }) body: ChatRequest,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.limits.within(request, () => this.conductor.serve(body, request, reply));
  }

  @Get('api/v1/turns/:turn/stream')
  rejoin(
    @Param('turn') turn: string,
    @CurrentCaller() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return rejoin(this.turns, turn, caller, reply);
  }

  @Post('api/v1/turns/:turn/stop')
  async stop(
    @Param('turn') turn: string,
    @CurrentCaller() caller: Caller,
  ): Promise<{ status: true }> {
    await this.turns.stop(turn, caller);
    return { status: true };
  }

  @Post('api/v1/turns/:turn/calls/:call')
  async answer(
    @Param('turn') turn: string,
    @Param('call') call: string,
    @Body({ schema: answerForm }) { value }: z.infer<typeof answerForm>,
    @CurrentCaller() caller: Caller,
  ): Promise<{ status: true }> {
    await this.turns.answer(turn, call, value, caller);
    return { status: true };
  }
}
