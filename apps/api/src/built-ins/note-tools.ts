import { keywordsOf, passagesOf, ranked } from '@penstock/knowledge';
import { epochSeconds, Fault, type JsonObject } from '@penstock/protocol';
import { z } from 'zod';

import { markdownOf, type Note, type Notes, noteTitle } from '../notes/index.ts';
import { amount, type BuiltInTool, type Call, tool } from './built-in-tool.ts';
import { edited, noteEdit } from './note-edits.ts';

/** Of the notes that hold any of a query's words, the latest so many are ranked. */
const MAX_RANKED = 100;

const noteId = z.string().max(512);
const time = z.coerce
  .number()
  .min(0)
  .max(1e11)
  .transform((seconds) => new Date(seconds * 1000));

function labelOf({ id, title, createdAt, updatedAt }: Note): JsonObject {
  return { id, title, created_at: epochSeconds(createdAt), updated_at: epochSeconds(updatedAt) };
}

export function viewNote(find: (id: string, call: Call) => Promise<Note>): BuiltInTool {
  return tool(
    'view_note',
    'Read a whole note.',
    { note_id: noteId },
    async ({ note_id: id }, call) => {
      call.detail.note_ids = [id];
      const note = await find(id, call);
      return { ...labelOf(note), content: markdownOf(note) };
    },
  );
}

export function noteTools(notes: Notes): BuiltInTool[] {
  return [
    tool(
      'search_notes',
      "Find the user's notes by words in their title or text. An empty query gives the latest.",
      {
        query: z.string(),
        count: amount(5, 50),
        start_timestamp: time.optional().describe('Only those changed since, in Unix seconds'),
        end_timestamp: time.optional().describe('Only those changed before, in Unix seconds'),
      },
      async ({ query, count, start_timestamp: gte, end_timestamp: lte }, { caller, detail }) => {
        const words = keywordsOf(query);
        const filter = { updatedAt: { gte, lte }, take: MAX_RANKED };
        // Those with every word first, so that a common word cannot crowd them out.
        let found = (await notes.list(caller, { ...filter, all: words })).items;
        if (found.length === 0) {
          const { items } = await notes.list(caller, { ...filter, any: words });
          found = ranked(items, query, (note) => `${note.title}\n${markdownOf(note)}`).map(
            ({ item }) => item,
          );
        }
        detail.note_ids = found.slice(0, count).map(({ id }) => id);
        return found
          .slice(0, count)
          .map((note) => ({ ...labelOf(note), snippet: snippetOf(note, query) }));
      },
    ),
    viewNote((id, { caller }) => notes.get(caller, id)),
    tool(
      'write_note',
      'Create a note for the user.',
      { title: noteTitle, content: z.string().describe('In Markdown') },
      async ({ title, content: md }, call) => ({
        status: 'success',
        ...labelOf(await notes.create(call, { title, data: { content: { md } } })),
      }),
    ),
    tool(
      'replace_note_content',
      'Change a note: all of it with `content`, or parts of it with `operations`.',
      {
        note_id: noteId,
        content: z.string().optional(),
        operations: z.array(noteEdit).max(100).optional(),
        title: noteTitle.optional(),
      },
      async ({ note_id: id, content, operations = [], title }, call) => {
        if (content === undefined && operations.length === 0 && title === undefined) {
          throw new Fault('invalid_arguments', 'Give `content`, `operations` or `title`.');
        }
        const note = await notes.update(call, id, (before) => {
          const md = operations.length > 0 ? edited(markdownOf(before), operations) : content;
          return { title, data: md === undefined ? undefined : { content: { md } } };
        });
        return { status: 'success', ...labelOf(note) };
      },
    ),
  ];
}

function snippetOf(note: Note, query: string): string {
  const passages = [...passagesOf(markdownOf(note))];
  return (ranked(passages, query, ({ text }) => text)[0]?.item ?? passages[0])?.text ?? '';
}
