import { jsonObject } from '@penstock/protocol';
import { z } from 'zod';

import { sharingFields } from '../access/index.ts';

export const noteTitle = z.string().max(1000);
export const noteData = z.looseObject({
  content: z.looseObject({ md: z.string().nullish() }).nullish(),
});

export const noteChanges = z.object({
  title: noteTitle.nullish(),
  data: noteData.nullish(),
  meta: jsonObject.nullish(),
  ...sharingFields,
});
export type NoteChanges = z.infer<typeof noteChanges>;

export const newNote = noteChanges.extend({ title: noteTitle });
export type NewNote = z.infer<typeof newNote>;
