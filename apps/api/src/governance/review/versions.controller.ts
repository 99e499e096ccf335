import {
  Body,
  Controller,
  createParamDecorator,
  type ExecutionContext,
  Get,
  Param,
  Post,
  Req,
  Res,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';

import { Returns } from '../../http/returns.ts';
import { CurrentRequester, type Requester } from '../../identity/caller.ts';
import { Permit } from '../../identity/permit.ts';
import { type LogLine, logView } from '../../plugins/activity/plugin-logs.ts';
import type { PluginKey } from '../../plugins/installed-plugin.ts';
import { PluginEditor } from '../../plugins/plugin-editor.ts';
import { Key, keyOf, PLUGIN_ROOTS } from '../../plugins/plugin-routes.ts';
import { Approvals } from './approvals.ts';
import { History, type VersionAddress } from './history.ts';
import {
  type ActionTrial,
  actionTrial,
  type ApprovalForm,
  approvalForm,
  type ChatTrial,
  chatTrial,
  type RejectionForm,
  rejectionForm,
} from './review-forms.ts';
import {
  type VersionDetail,
  versionDetail,
  type VersionSummary,
  versionSummary,
} from './review-views.ts';
import { Trials } from './trials.ts';

type VersionRequest = FastifyRequest<{ Params: { id: string; version: string } }>;

const Address = createParamDecorator((_: unknown, context: ExecutionContext): VersionAddress => {
  const request = context.switchToHttp().getRequest<VersionRequest>();
  return { ...keyOf(request), versionId: request.params.version.toLowerCase() };
});

@Controller(PLUGIN_ROOTS.map((root) => `${root}/id/:id/versions`))
@Permit('author')
export class VersionsController {
  constructor(
    private readonly history: History,
    private readonly approvals: Approvals,
    private readonly editor: PluginEditor,
    private readonly trials: Trials,
  ) {}

  @Get()
  @Returns(z.object({ items: z.array(versionSummary) }))
  async list(
    @Key() key: PluginKey,
    @CurrentRequester() by: Requester,
  ): Promise<{ items: VersionSummary[] }> {
    return { items: await this.history.list(key, by) };
  }

  @Get(':version')
  @Returns(versionDetail)
  read(
    @Address() address: VersionAddress,
    @CurrentRequester() by: Requester,
  ): Promise<VersionDetail> {
    return this.history.detail(address, by);
  }

  @Post(':version/approve')
  @Returns(versionSummary)
  @Permit('admin')
  async approve(
    @Address() address: VersionAddress,
    @Body({ schema: approvalForm }) form: ApprovalForm,
    @CurrentRequester() by: Requester,
  ): Promise<VersionSummary> {
    await this.approvals.approve(address, form, by);
    return this.history.summary(address, by);
  }

  @Post(':version/reject')
  @Returns(versionSummary)
  @Permit('admin')
  async reject(
    @Address() address: VersionAddress,
    @Body({ schema: rejectionForm }) { reason }: RejectionForm,
    @CurrentRequester() by: Requester,
  ): Promise<VersionSummary> {
    await this.approvals.reject(address, reason, by);
    return this.history.summary(address, by);
  }

  /** Answers with the new version. */
  @Post(':version/rollback')
  @Returns(versionSummary)
  async rollBack(
    @Address() address: VersionAddress,
    @CurrentRequester() by: Requester,
  ): Promise<VersionSummary> {
    const { proposed } = await this.history.find(address, by);
    const versionId = await this.editor.rollBack(proposed, by.actor);
    return this.history.summary({ ...address, versionId }, by);
  }

  @Post(':version/try')
  tryInChat(
    @Address() address: VersionAddress,
    @Body({ schema: chatTrial }) body: ChatTrial,
    @CurrentRequester() by: Requester,
    @Req() http: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.trials.chat(body, { address, by, http, reply });
  }

  @Post(':version/try/:action')
  tryAction(
    @Address() address: VersionAddress,
    @Param('action') action: string,
    @Body({ schema: actionTrial }) form: ActionTrial,
    @CurrentRequester() by: Requester,
    @Req() http: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.trials.press(action, form, { address, by, http, reply });
  }

  @Get(':version/logs')
  @Returns(logView)
  async logs(
    @Address() address: VersionAddress,
    @CurrentRequester() by: Requester,
  ): Promise<{ items: LogLine[] }> {
    return { items: await this.trials.output(address, by) };
  }
}
