import { Controller, Delete, Get, Post } from '@nestjs/common';
import type { Actor } from '@penstock/audit';

import { ApiKeys } from './api-keys.ts';
import { CurrentActor } from './caller.ts';
import { Permit } from './permit.ts';

@Controller('api/v1/auths/api_key')
@Permit('user')
export class ApiKeysController {
  constructor(private readonly keys: ApiKeys) {}

  @Post()
  async create(@CurrentActor() actor: Actor): Promise<{ api_key: string }> {
    return { api_key: await this.keys.replace(actor) };
  }

  @Get()
  async get(@CurrentActor() actor: Actor): Promise<{ api_key: string }> {
    return { api_key: await this.keys.hint(actor) };
  }

  @Delete()
  delete(@CurrentActor() actor: Actor): Promise<boolean> {
    return this.keys.revoke(actor);
  }
}
