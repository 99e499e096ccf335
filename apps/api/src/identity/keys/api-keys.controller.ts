import {
  Body,
  Controller,
  Delete,
  Get,
  NotFoundException,
  Param,
  Post,
  Query,
} from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import { z } from 'zod';

import { type Page, pageOf, type PageQuery, pageQuery } from '../../http/pages.ts';
import { Returns } from '../../http/returns.ts';
import { CurrentActor } from '../caller.ts';
import { Permit } from '../permit.ts';
import { ApiKeys } from './api-keys.ts';
import { type KeyForm, keyForm, keyRecord, type KeyView, keyView } from './key-forms.ts';

const newKey = keyView.extend({ api_key: z.string() });
const ownedKey = keyView.extend({ email: z.string() });

@Controller('api/v1')
@Permit('self')
export class ApiKeysController {
  constructor(private readonly keys: ApiKeys) {}

  @Post('auths/api_keys')
  @Returns(newKey)
  async create(
    @Body({ schema: keyForm }) form: KeyForm,
    @CurrentActor() actor: Actor,
  ): Promise<z.infer<typeof newKey>> {
    const { key, secret } = await this.keys.create(form, actor);
    return { ...keyRecord(key), api_key: secret };
  }

  @Get('auths/api_keys')
  @Returns(z.array(keyView))
  listOwn(@CurrentActor() actor: Actor): Promise<KeyView[]> {
    return this.list(actor.id);
  }

  @Delete('auths/api_keys/:key')
  revokeOwn(@Param('key') key: string, @CurrentActor() actor: Actor): Promise<boolean> {
    return this.revoke(actor.id, key, actor);
  }

  @Get('users/api_keys')
  @Permit('admin')
  @Returns(pageOf(ownedKey))
  async search(
    @Query({ schema: pageQuery }) search: PageQuery,
  ): Promise<Page<z.infer<typeof ownedKey>>> {
    const { items, total } = await this.keys.search(search);
    return { items: items.map((key) => ({ ...keyRecord(key), email: key.user.email })), total };
  }

  @Get('users/:id/api_keys')
  @Permit('admin')
  @Returns(z.array(keyView))
  async list(@Param('id') userId: string): Promise<KeyView[]> {
    return (await this.keys.list(userId)).map(keyRecord);
  }

  @Delete('users/:id/api_keys/:key')
  @Permit('admin')
  async revoke(
    @Param('id') userId: string,
    @Param('key') key: string,
    @CurrentActor() actor: Actor,
  ): Promise<boolean> {
    await this.keys.revoke(userId, key, actor);
    return true;
  }

  @Post('auths/api_key')
  async replaceDefault(@CurrentActor() actor: Actor): Promise<{ api_key: string }> {
    return { api_key: (await this.keys.replaceDefault(actor)).secret };
  }

  @Get('auths/api_key')
  async describeDefault(@CurrentActor() actor: Actor): Promise<{ api_key: string }> {
    const key = await this.keys.defaultOf(actor.id);
    if (!key) throw new NotFoundException('You have no API key.');
    return { api_key: key.hint };
  }

  @Delete('auths/api_key')
  async revokeDefault(@CurrentActor() actor: Actor): Promise<boolean> {
    const key = await this.keys.defaultOf(actor.id);
    return key ? this.revoke(actor.id, key.id, actor) : false;
  }
}
