import { Body, Controller, Get, Post, Res } from '@nestjs/common';
import { type Policy, policy } from '@penstock/protocol';
import type { FastifyReply } from 'fastify';

import { Returns } from '../../http/returns.ts';
import { IfMatch, tagged } from '../../http/revisions.ts';
import { CurrentRequester, type Requester } from '../../identity/caller.ts';
import { Permit } from '../../identity/permit.ts';
import type { PluginKey } from '../installed-plugin.ts';
import { Key, PLUGIN_ROOTS } from '../plugin-routes.ts';
import { Policies } from './policies.ts';
import { type PolicyChoices, type PolicyForm, policyForm } from './policy.ts';

@Controller(PLUGIN_ROOTS.map((root) => `${root}/id/:id/policy`))
@Permit('admin')
export class PolicyController {
  constructor(private readonly policies: Policies) {}

  @Get()
  @Returns(policy)
  async read(
    @Key() key: PluginKey,
    @CurrentRequester() by: Requester,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Policy> {
    return tagged(reply, await this.policies.read(key, by));
  }

  @Get('choices')
  choices(@Key() key: PluginKey, @CurrentRequester() by: Requester): Promise<PolicyChoices> {
    return this.policies.choices(key, by);
  }

  @Post()
  @Returns(policy)
  async update(
    @Key() key: PluginKey,
    @Body({ schema: policyForm }) form: PolicyForm,
    @IfMatch() ifMatch: string | undefined,
    @CurrentRequester() by: Requester,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Policy> {
    return tagged(reply, await this.policies.update(key, form, ifMatch, by));
  }
}
