import { Controller, Get, NotFoundException, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';

import { INERT_HEADERS } from '../../http/inert.ts';
import { CurrentRequester, type Requester } from '../../identity/caller.ts';
import { Permit } from '../../identity/permit.ts';
import type { PluginKey } from '../installed-plugin.ts';
import { iconOf } from '../offers.ts';
import { PluginAccess } from '../plugin-access.ts';
import { Key } from '../plugin-routes.ts';
import { decoded } from './pictures.ts';

/** `version` only makes the address new with each save. */
const iconQuery = z.object({ action: z.string().optional(), version: z.string().optional() });

@Controller('api/v1/functions')
@Permit('user')
export class IconsController {
  constructor(private readonly access: PluginAccess) {}

  @Get('id/:id/icon')
  async icon(
    @Key() key: PluginKey,
    @Query({ schema: iconQuery }) { action }: z.infer<typeof iconQuery>,
    @CurrentRequester() by: Requester,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const picture = await decoded(iconOf(await this.access.get(key, by, 'read'), action) ?? '');
    if (!picture) throw new NotFoundException(`The function "${key.id}" has no icon.`);
    const headers = { ...INERT_HEADERS, 'cache-control': 'private, max-age=86400' };
    await reply.headers(headers).type(picture.type).send(picture.bytes);
  }
}
