import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import type { JsonObject } from '@penstock/protocol';
import { z } from 'zod';

import { Returns } from '../http/returns.ts';
import { type Caller, CurrentActor, CurrentCaller } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { type ListQuery, listQuery, pageIfAsked, type TagForm, tagForm } from './chat-forms.ts';
import type { ChatSearch } from './chat-search.ts';
import {
  chatRecord,
  chatSummary,
  type SummaryView,
  summaryView,
  tagRecords,
} from './chat-views.ts';
import { Chats } from './chats.ts';

@Controller('api/v1/chats')
@Permit('user')
export class ChatListsController {
  constructor(
    private readonly chats: Chats,
    private readonly audit: AuditLog,
  ) {}

  @Get(['', 'list'])
  @Returns(z.array(summaryView))
  list(
    @Query({ schema: listQuery }) query: ListQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<SummaryView[]> {
    const pinned = query.include_pinned ? undefined : false;
    return this.summaries(caller, { ...pageIfAsked(query), archived: false, pinned });
  }

  @Get('pinned')
  @Returns(z.array(summaryView))
  pinned(@CurrentCaller() caller: Caller): Promise<SummaryView[]> {
    return this.summaries(caller, { archived: false, pinned: true });
  }

  @Get('archived')
  @Returns(z.array(summaryView))
  archived(
    @Query({ schema: listQuery }) query: ListQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<SummaryView[]> {
    return this.summaries(caller, { ...pageIfAsked(query), archived: true });
  }

  @Get('search')
  @Returns(z.array(summaryView))
  search(
    @Query({ schema: listQuery }) { text, page = 1 }: ListQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<SummaryView[]> {
    const term = /(?:^|\s)tag:(\S+)/.exec(text);
    const words = text.replace(term?.[0] ?? '', '').trim();
    return this.summaries(caller, {
      ...pageIfAsked({ page }),
      archived: false,
      tag: term?.[1],
      text: words,
    });
  }

  @Post('tags')
  tagged(
    @Body({ schema: tagForm }) { name }: TagForm,
    @CurrentCaller() caller: Caller,
  ): Promise<SummaryView[]> {
    return this.summaries(caller, { tag: name });
  }

  @Get('all')
  async export(@CurrentCaller() caller: Caller): Promise<JsonObject[]> {
    return (await this.chats.whole(await this.chats.list(caller))).map(chatRecord);
  }

  @Get('all/tags')
  async tags(@CurrentCaller() caller: Caller): Promise<JsonObject[]> {
    return tagRecords({ userId: caller.id, tags: await this.chats.tags(caller) });
  }

  @Get('list/user/:id')
  @Permit('admin')
  async ofUser(
    @Param('id') id: string,
    @Query({ schema: listQuery }) query: ListQuery,
    @CurrentActor() actor: Actor,
  ): Promise<SummaryView[]> {
    await this.audit.record({ action: 'chat.list', actor, detail: { user_id: id } }, 'success');
    return this.summaries({ id }, pageIfAsked(query));
  }

  private async summaries(owner: { id: string }, search: ChatSearch): Promise<SummaryView[]> {
    return (await this.chats.list(owner, search)).map(chatSummary);
  }
}
