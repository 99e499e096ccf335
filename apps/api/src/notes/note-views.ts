import { epochSeconds, jsonObject } from '@penstock/protocol';
import { z } from 'zod';

import { asMember, may, type Principal, sharingOf, sharingView } from '../access/index.ts';
import { noteData } from './note-forms.ts';
import type { Note } from './notes.ts';

export const noteView = sharingView.extend({
  id: z.string(),
  user_id: z.string(),
  title: z.string(),
  data: noteData,
  meta: jsonObject,
  write_access: z.boolean(),
  created_at: z.number(),
  updated_at: z.number(),
});
export type NoteView = z.infer<typeof noteView>;

/** A note in Open WebUI's shape. */
export function noteRecord(note: Note, reader: Principal): NoteView {
  const { id, userId, title, data, meta, grants } = note;
  return {
    id,
    user_id: userId,
    title,
    data,
    meta,
    ...sharingOf(grants),
    write_access: may(asMember(reader), 'write', note),
    // Unlike its other times, those of Open WebUI's notes are in nanoseconds.
    created_at: epochSeconds(note.createdAt) * 1e9,
    updated_at: epochSeconds(note.updatedAt) * 1e9,
  };
}
