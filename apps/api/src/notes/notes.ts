import { randomUUID } from 'node:crypto';

import { Injectable } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { Database, type Note as Row, type Prisma, storableJson } from '@penstock/db';
import { folded } from '@penstock/knowledge';
import { Fault, jsonBytes, type JsonObject } from '@penstock/protocol';
import { MEGABYTE } from '@penstock/settings';

import {
  asMember,
  type Grant,
  grantsFrom,
  may,
  type Permission,
  type Principal,
  readableBy,
  vetSharing,
} from '../access/index.ts';
import { containing, type Page, type Window } from '../http/pages.ts';
import { requireWritten, revise } from '../http/revisions.ts';
import type { Requester } from '../identity/caller.ts';
import type { NewNote, NoteChanges } from './note-forms.ts';

const MAX_NOTE_MB = 1;

export type Note = Omit<Row, 'grants' | 'data' | 'meta' | 'searchText'> & {
  grants: Grant[];
  data: NonNullable<NewNote['data']>;
  meta: JsonObject;
};

export interface NoteFilter extends Window {
  ids?: string[];
  /** Each of these is in the title or the text. */
  all?: string[];
  /** At least one of these is. */
  any?: string[];
  updatedAt?: { gte?: Date; lte?: Date };
}

export function markdownOf({ data }: Pick<Note, 'data'>): string {
  return data.content?.md ?? '';
}

/** A note is its owner's, and theirs with whom it is shared. No role widens that. */
@Injectable()
export class Notes {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
  ) {}

  /** The latest first. */
  async list(
    reader: Principal,
    { ids, all = [], any, updatedAt, ...window }: NoteFilter,
  ): Promise<Page<Note>> {
    const { note: table } = this.database.prisma;
    const holding = (text: string): Prisma.NoteWhereInput => ({
      searchText: containing(folded(text)),
    });
    const where = {
      id: ids && { in: ids },
      updatedAt,
      OR: any?.map(holding),
      AND: [readableBy(asMember(reader)), ...all.map(holding)],
    };
    const [rows, total] = await Promise.all([
      table.findMany({
        where,
        omit: { searchText: true },
        orderBy: [{ updatedAt: 'desc' }, { id: 'asc' }],
        ...window,
      }),
      table.count({ where }),
    ]);
    return { items: rows as Note[], total };
  }

  async get(caller: Principal, id: string, permission: Permission = 'read'): Promise<Note> {
    const [note] = (await this.list(caller, { ids: [id] })).items;
    if (!note)
      throw new Fault('forbidden', `You have no note with the id "${id.slice(0, 100)}".`, {
        status: 404,
      });
    if (may(asMember(caller), permission, note)) return note;
    throw new Fault('forbidden', 'You may read this note, but not change it.');
  }

  async create({ caller, actor }: Requester, form: NewNote): Promise<Note> {
    const [id, grants] = [randomUUID(), grantsFrom(form) ?? []];
    vetSharing(caller, grants);
    const content = columnsOf({ title: form.title, data: form.data ?? {}, meta: form.meta ?? {} });
    const data = { id, userId: caller.id, grants, ...content };
    const event = { action: 'note.create', actor, detail: { note_id: id, grants } };
    return (await this.audit.change(event, (tx) => tx.note.create({ data }))) as unknown as Note;
  }

  /** `changesTo` is asked again if another edit comes between, so that neither is lost. */
  update(by: Requester, id: string, changesTo: (note: Note) => NoteChanges): Promise<Note> {
    return revise(async () => {
      const note = await this.get(by.caller, id, 'write');
      const changes = changesTo(note);
      const grants = grantsFrom(changes);
      vetSharing(by.caller, grants ?? [], note.grants);
      const content = columnsOf({
        title: changes.title ?? note.title,
        data: { ...note.data, ...changes.data },
        meta: { ...note.meta, ...changes.meta },
      });
      const updatedAt = new Date(Math.max(Date.now(), +note.updatedAt + 1));
      const event = { action: 'note.update', actor: by.actor, detail: { note_id: id, grants } };
      const where = { id, updatedAt: note.updatedAt };
      const data = { ...content, grants, updatedAt };
      return this.audit.change(event, async (tx) => {
        const written = await tx.note.updateManyAndReturn({ where, data });
        requireWritten({ count: written.length });
        return written[0] as unknown as Note;
      });
    });
  }

  async delete({ caller, actor }: Requester, id: string): Promise<void> {
    await this.get(caller, id, 'write');
    await this.audit.change({ action: 'note.delete', actor, detail: { note_id: id } }, (tx) =>
      tx.note.deleteMany({ where: { id } }),
    );
  }
}

export function columnsOf(
  given: Pick<Note, 'title' | 'data' | 'meta'>,
): Pick<Prisma.NoteCreateInput, 'title' | 'data' | 'meta' | 'searchText'> {
  if (jsonBytes(given) > MAX_NOTE_MB * MEGABYTE) {
    throw new Fault('limit_exceeded', `A note may be at most ${MAX_NOTE_MB} MB.`);
  }
  const { title, data, meta } = storableJson(given);
  const searchText = folded(`${title}\n${markdownOf({ data })}`);
  return {
    title,
    data: data as Prisma.InputJsonObject,
    meta: meta as Prisma.InputJsonObject,
    searchText,
  };
}
