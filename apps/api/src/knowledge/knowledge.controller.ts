import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import { z } from 'zod';

import { type AccessForm, accessForm } from '../access/index.ts';
import { type Page, pageOf, type PageQuery, pageQuery, windowOf } from '../http/pages.ts';
import { Returns } from '../http/returns.ts';
import {
  type Caller,
  CurrentActor,
  CurrentCaller,
  CurrentRequester,
  type Requester,
} from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { type Base, KnowledgeBases } from './knowledge-bases.ts';
import { type EntryFilter, KnowledgeFiles } from './knowledge-files.ts';
import {
  type BaseChanges,
  baseChanges,
  type FileReference,
  fileReference,
  fileReferences,
  type NewBaseForm,
  newBaseForm,
  type RemovalQuery,
  removalQuery,
} from './knowledge-forms.ts';
import {
  baseRecord,
  type BaseView,
  baseView,
  entryRecord,
  type EntryView,
  entryView,
  type FilledBaseView,
  filledBaseView,
} from './knowledge-views.ts';

/** `:id/files` has the rest. */
const MAX_FILES_SHOWN = 1000;

@Controller('api/v1/knowledge')
@Permit('user')
export class KnowledgeController {
  constructor(
    private readonly bases: KnowledgeBases,
    private readonly files: KnowledgeFiles,
  ) {}

  @Get(['', 'search'])
  @Returns(pageOf(baseView))
  async list(
    @Query({ schema: pageQuery }) asked: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<BaseView>> {
    const { items, total } = await this.bases.list(caller, {
      query: asked.query,
      ...windowOf(asked),
    });
    return { items: items.map((base) => baseRecord(base, caller)), total };
  }

  @Get('search/files')
  @Returns(pageOf(entryView))
  searchFiles(
    @Query({ schema: pageQuery }) asked: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<EntryView>> {
    return this.entries(caller, { query: asked.query, ...windowOf(asked) });
  }

  @Post('create')
  @Returns(filledBaseView)
  async create(
    @Body({ schema: newBaseForm }) form: NewBaseForm,
    @CurrentRequester() by: Requester,
  ): Promise<FilledBaseView> {
    return this.withFiles(await this.bases.create(by, form), by.caller);
  }

  @Post('reindex')
  @Permit('admin')
  @Returns(z.boolean())
  async reindex(@CurrentActor() actor: Actor): Promise<boolean> {
    await this.files.reindexAll(actor);
    return true;
  }

  @Get(':id')
  @Returns(filledBaseView)
  async get(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<FilledBaseView> {
    return this.withFiles(await this.bases.get(caller, id), caller);
  }

  @Post(':id/update')
  @Returns(filledBaseView)
  async update(
    @Param('id') id: string,
    @Body({ schema: baseChanges }) changes: BaseChanges,
    @CurrentRequester() by: Requester,
  ): Promise<FilledBaseView> {
    return this.withFiles(await this.bases.update(by, id, changes), by.caller);
  }

  @Post(':id/access/update')
  @Returns(filledBaseView)
  share(
    @Param('id') id: string,
    @Body({ schema: accessForm }) form: AccessForm,
    @CurrentRequester() by: Requester,
  ): Promise<FilledBaseView> {
    return this.update(id, form, by);
  }

  @Get(':id/files')
  @Returns(pageOf(entryView))
  async listFiles(
    @Param('id') id: string,
    @Query({ schema: pageQuery }) asked: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<EntryView>> {
    await this.bases.get(caller, id);
    return this.entries(caller, { knowledgeId: id, query: asked.query, ...windowOf(asked) });
  }

  @Get(':id/files/pending')
  @Returns(z.array(entryView))
  async pending(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<EntryView[]> {
    await this.bases.get(caller, id);
    return (
      await this.entries(caller, { knowledgeId: id, status: 'pending', take: MAX_FILES_SHOWN })
    ).items;
  }

  @Post(':id/file/add')
  @Returns(filledBaseView)
  addFile(
    @Param('id') id: string,
    @Body({ schema: fileReference }) file: FileReference,
    @CurrentRequester() by: Requester,
  ): Promise<FilledBaseView> {
    return this.addFiles(id, [file], by);
  }

  @Post(':id/files/batch/add')
  @Returns(filledBaseView)
  async addFiles(
    @Param('id') id: string,
    @Body({ schema: fileReferences }) files: FileReference[],
    @CurrentRequester() by: Requester,
  ): Promise<FilledBaseView> {
    await this.files.add(
      by,
      id,
      files.map((file) => file.file_id),
    );
    return this.get(id, by.caller);
  }

  @Post(':id/file/update')
  @Returns(filledBaseView)
  async reindexFile(
    @Param('id') id: string,
    @Body({ schema: fileReference }) file: FileReference,
    @CurrentRequester() by: Requester,
  ): Promise<FilledBaseView> {
    await this.files.reindexFile(by, id, file.file_id);
    return this.get(id, by.caller);
  }

  @Post(':id/file/remove')
  @Returns(filledBaseView)
  async removeFile(
    @Param('id') id: string,
    @Body({ schema: fileReference }) file: FileReference,
    @Query({ schema: removalQuery }) asked: RemovalQuery,
    @CurrentRequester() by: Requester,
  ): Promise<FilledBaseView> {
    await this.files.remove(by, id, file.file_id, asked.delete_file);
    return this.get(id, by.caller);
  }

  @Post(':id/reset')
  @Returns(filledBaseView)
  async reset(@Param('id') id: string, @CurrentRequester() by: Requester): Promise<FilledBaseView> {
    await this.files.removeAll(by, id);
    return this.get(id, by.caller);
  }

  @Delete(':id/delete')
  @Returns(z.boolean())
  async delete(@Param('id') id: string, @CurrentRequester() by: Requester): Promise<boolean> {
    await this.bases.delete(by, id);
    return true;
  }

  private async withFiles(base: Base, caller: Caller): Promise<FilledBaseView> {
    const { items } = await this.entries(caller, { knowledgeId: base.id, take: MAX_FILES_SHOWN });
    return { ...baseRecord(base, caller), files: items };
  }

  private async entries(caller: Caller, filter: EntryFilter): Promise<Page<EntryView>> {
    const { items, total } = await this.files.list(caller, filter);
    return { items: items.map(entryRecord), total };
  }
}
