import { Body, Controller, Get, Param, Post } from '@nestjs/common';
import { z } from 'zod';

import { sharingOf } from '../access/index.ts';
import { Returns } from '../http/returns.ts';
import { CurrentRequester, type Requester } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import {
  type BuiltInName,
  builtInName,
  BuiltInPolicies,
  type BuiltInPolicy,
  type BuiltInView,
  builtInView,
  isOpenTo,
  type PolicyChanges,
  policyChanges,
} from './built-in-policies.ts';
import { BuiltIns } from './built-ins.ts';

@Controller('api/v1/builtins')
export class BuiltInsController {
  constructor(
    private readonly builtIns: BuiltIns,
    private readonly policies: BuiltInPolicies,
  ) {}

  /** Those that the caller may use. An administrator also sees those that are switched off. */
  @Get()
  @Permit('user')
  @Returns(z.array(builtInView))
  async list(@CurrentRequester() by: Requester): Promise<BuiltInView[]> {
    const records: BuiltInView[] = [];
    for (const name of builtInName.options) {
      const policy = await this.policies.get(name);
      if (by.caller.role === 'admin' || isOpenTo(by.caller, policy))
        records.push(this.record(name, policy, by));
    }
    return records;
  }

  @Post(':name/update')
  @Permit('admin')
  @Returns(builtInView)
  async update(
    @Param('name', { schema: builtInName }) name: BuiltInName,
    @Body({ schema: policyChanges }) changes: PolicyChanges,
    @CurrentRequester() by: Requester,
  ): Promise<BuiltInView> {
    return this.record(name, await this.policies.update(name, changes, by.actor), by);
  }

  private record(name: BuiltInName, policy: BuiltInPolicy, by: Requester): BuiltInView {
    const { id, specs } = this.builtIns.source(name, policy, by);
    const { grants, ...limits } = policy;
    return { id, name, specs, ...limits, ...(by.caller.role === 'admin' && sharingOf(grants)) };
  }
}
