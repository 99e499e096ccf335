import { Body, Controller, Delete, Get, Param, Post } from '@nestjs/common';
import type { JsonObject } from '@penstock/protocol';
import { z } from 'zod';

import { Returns } from '../http/returns.ts';
import {
  type Caller,
  CurrentCaller,
  CurrentRequester,
  type Requester,
} from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { Memories } from './memories.ts';
import {
  type MemoryChanges,
  memoryChanges,
  memoryFilter,
  type MemoryOperations,
  memoryOperations,
  type NewMemory,
  newMemory,
} from './memory-forms.ts';
import { matching } from './memory-search.ts';
import { memoryRecord, type MemoryView, memoryView, queryResult } from './memory-views.ts';

const searchForm = memoryFilter.extend({ limit: z.int().min(1).default(20) });
const queryForm = z.object({ content: z.string().max(10_000), k: z.int().min(1).nullish() });

@Controller('api/v1/memories')
@Permit('user')
export class MemoriesController {
  constructor(private readonly memories: Memories) {}

  @Get()
  @Returns(z.array(memoryView))
  async list(@CurrentCaller() caller: Caller): Promise<MemoryView[]> {
    return (await this.memories.of(caller)).map(memoryRecord);
  }

  @Post('add')
  @Returns(memoryView)
  async add(
    @Body({ schema: newMemory }) form: NewMemory,
    @CurrentRequester() by: Requester,
  ): Promise<MemoryView> {
    return memoryRecord(await this.memories.change(by, { ...form, action: 'add' }));
  }

  @Post('update')
  async changeAll(
    @Body({ schema: memoryOperations }) { operations }: MemoryOperations,
    @CurrentRequester() by: Requester,
  ): Promise<JsonObject[]> {
    const results = await this.memories.changeAll(by, operations);
    return results.map((one, at) => ({
      action: operations[at]!.action,
      memory: memoryRecord(one),
    }));
  }

  @Post('search')
  @Returns(z.array(memoryView))
  async search(
    @Body({ schema: searchForm }) form: z.infer<typeof searchForm>,
    @CurrentCaller() caller: Caller,
  ): Promise<MemoryView[]> {
    return matching(await this.memories.of(caller), form)
      .slice(0, form.limit)
      .map(memoryRecord);
  }

  @Post('query')
  async query(
    @Body({ schema: queryForm }) { content, k }: z.infer<typeof queryForm>,
    @CurrentCaller() caller: Caller,
  ): Promise<JsonObject> {
    return queryResult(await this.memories.of(caller), content, k ?? 1);
  }

  @Delete('delete/user')
  @Returns(z.boolean())
  async forgetAll(@CurrentRequester() by: Requester): Promise<boolean> {
    await this.memories.forgetAll(by);
    return true;
  }

  @Post(':id/update')
  @Returns(memoryView)
  async update(
    @Param('id') id: string,
    @Body({ schema: memoryChanges }) changes: MemoryChanges,
    @CurrentRequester() by: Requester,
  ): Promise<MemoryView> {
    return memoryRecord(await this.memories.change(by, { ...changes, id, action: 'replace' }));
  }

  @Delete(':id')
  @Returns(z.boolean())
  async delete(@Param('id') id: string, @CurrentRequester() by: Requester): Promise<boolean> {
    await this.memories.change(by, { id, action: 'remove' });
    return true;
  }
}
