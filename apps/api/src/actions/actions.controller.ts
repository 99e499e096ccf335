import { Body, Controller, Param, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';

import { CurrentRequester, type Requester } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { TurnLimits } from '../turns/turn-limits.ts';
import { type ActionForm, actionForm } from './action-body.ts';
import { Actions } from './actions.ts';

@Controller()
@Permit('chat')
export class ActionsController {
  constructor(
    private readonly actions: Actions,
    private readonly limits: TurnLimits,
  ) {}

  @Post('api/chat/actions/:action')
  run(
    @Param('action') action: string,
    @Body({ schema: actionForm }) form: ActionForm,
    @CurrentRequester() by: Requester,
    @Req() http: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.limits.within(http, () => this.actions.serve({ action, form, by, http, reply }));
  }
}
