import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import type { JsonObject } from '@penstock/protocol';

import { type AccessForm, accessForm } from '../access/index.ts';
import { type Page, type PageQuery, pageQuery, windowOf } from '../http/pages.ts';
import { type Caller, CurrentCaller, CurrentRequester, type Requester } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { type NewNote, newNote, type NoteChanges, noteChanges } from './note-forms.ts';
import { noteRecord, Notes } from './notes.ts';

@Controller('api/v1/notes')
@Permit('user')
export class NotesController {
  constructor(private readonly notes: Notes) {}

  @Get()
  async list(
    @Query({ schema: pageQuery }) asked: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<JsonObject[]> {
    return (await this.search(asked, caller)).items;
  }

  @Get('search')
  async search(
    @Query({ schema: pageQuery }) asked: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<JsonObject>> {
    const all = asked.query?.match(/\S+/g) ?? [];
    const { items, total } = await this.notes.list(caller, { all, ...windowOf(asked) });
    return { items: items.map((note) => noteRecord(note, caller)), total };
  }

  @Post('create')
  async create(
    @Body({ schema: newNote }) form: NewNote,
    @CurrentRequester() by: Requester,
  ): Promise<JsonObject> {
    return noteRecord(await this.notes.create(by, form), by.caller);
  }

  @Get(':id')
  async get(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<JsonObject> {
    return noteRecord(await this.notes.get(caller, id), caller);
  }

  @Post(':id/update')
  async update(
    @Param('id') id: string,
    @Body({ schema: noteChanges }) changes: NoteChanges,
    @CurrentRequester() by: Requester,
  ): Promise<JsonObject> {
    return noteRecord(await this.notes.update(by, id, () => changes), by.caller);
  }

  @Post(':id/access/update')
  share(
    @Param('id') id: string,
    @Body({ schema: accessForm }) form: AccessForm,
    @CurrentRequester() by: Requester,
  ): Promise<JsonObject> {
    return this.update(id, form, by);
  }

  @Delete(':id/delete')
  async delete(@Param('id') id: string, @CurrentRequester() by: Requester): Promise<boolean> {
    await this.notes.delete(by, id);
    return true;
  }
}
