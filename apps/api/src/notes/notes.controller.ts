import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { z } from 'zod';

import { type AccessForm, accessForm } from '../access/index.ts';
import { type Page, pageOf, type PageQuery, pageQuery, windowOf } from '../http/pages.ts';
import { Returns } from '../http/returns.ts';
import {
  type Caller,
  CurrentCaller,
  CurrentRequester,
  type Requester,
} from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { type NewNote, newNote, type NoteChanges, noteChanges } from './note-forms.ts';
import { noteRecord, noteView, type NoteView } from './note-views.ts';
import { Notes } from './notes.ts';

@Controller('api/v1/notes')
@Permit('user')
export class NotesController {
  constructor(private readonly notes: Notes) {}

  @Get()
  @Returns(z.array(noteView))
  async list(
    @Query({ schema: pageQuery }) asked: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<NoteView[]> {
    return (await this.search(asked, caller)).items;
  }

  @Get('search')
  @Returns(pageOf(noteView))
  async search(
    @Query({ schema: pageQuery }) asked: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<NoteView>> {
    const all = asked.query?.match(/\S+/g) ?? [];
    const { items, total } = await this.notes.list(caller, { all, ...windowOf(asked) });
    return { items: items.map((note) => noteRecord(note, caller)), total };
  }

  @Post('create')
  @Returns(noteView)
  async create(
    @Body({ schema: newNote }) form: NewNote,
    @CurrentRequester() by: Requester,
  ): Promise<NoteView> {
    return noteRecord(await this.notes.create(by, form), by.caller);
  }

  @Get(':id')
  @Returns(noteView)
  async get(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<NoteView> {
    return noteRecord(await this.notes.get(caller, id), caller);
  }

  @Post(':id/update')
  @Returns(noteView)
  async update(
    @Param('id') id: string,
    @Body({ schema: noteChanges }) changes: NoteChanges,
    @CurrentRequester() by: Requester,
  ): Promise<NoteView> {
    return noteRecord(await this.notes.update(by, id, () => changes), by.caller);
  }

  @Post(':id/access/update')
  @Returns(noteView)
  share(
    @Param('id') id: string,
    @Body({ schema: accessForm }) form: AccessForm,
    @CurrentRequester() by: Requester,
  ): Promise<NoteView> {
    return this.update(id, form, by);
  }

  @Delete(':id/delete')
  @Returns(z.boolean())
  async delete(@Param('id') id: string, @CurrentRequester() by: Requester): Promise<boolean> {
    await this.notes.delete(by, id);
    return true;
  }
}
