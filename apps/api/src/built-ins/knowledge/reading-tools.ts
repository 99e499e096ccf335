import { z } from 'zod';

import { amount, type BuiltInTool, offset, tool } from '../built-in-tool.ts';
import { viewNote } from '../note-tools.ts';
import { cite } from './citations.ts';
import { excerptOf, type Match, matchesIn, patternOf } from './lines.ts';
import { type Library, Shelf } from './shelf.ts';

/** A search by pattern has no index, and reads each file whole. */
const MAX_FILES_SCANNED = 200;
const MAX_MATCHES_SHOWN = 50;

const fileId = z.string().max(512);

export function readingTools(library: Library): BuiltInTool[] {
  const viewer = (name: string, description: string): BuiltInTool =>
    tool(
      name,
      description,
      {
        file_id: fileId,
        offset: offset.default(0).describe('The character to start at'),
        max_chars: amount(10_000, 100_000),
        line_numbers: z.boolean().default(false),
        start_line: offset.optional().describe('Counted from 1, in place of `offset`'),
        end_line: offset.optional(),
      },
      async (given, call) => {
        const {
          id,
          name: filename,
          text,
        } = await (await Shelf.of(library, call)).file(given.file_id);
        const excerpt = excerptOf(text ?? '', given);
        await cite([{ source: { type: 'file', id, name: filename }, text: excerpt.content }], call);
        return { id, filename, ...excerpt };
      },
    );

  const grep = tool(
    'grep_knowledge_files',
    'Find the lines of documents that match a regular expression or some exact text, such as an error code.',
    {
      pattern: z.string().min(1).max(200),
      file_id: fileId.optional().describe('Search only this file'),
      case_insensitive: z.boolean().default(false),
      count_only: z.boolean().default(false),
    },
    async (given, call) => {
      const shelf = await Shelf.of(library, call);
      const pattern = await patternOf(given.pattern, given.case_insensitive);
      const listed = given.file_id
        ? { items: [{ fileId: given.file_id }], total: 1 }
        : await library.entries.list(shelf.reader, { scope: shelf.scope, take: MAX_FILES_SCANNED });

      let room = given.count_only ? 0 : MAX_MATCHES_SHOWN;
      const files: { file_id: string; filename: string; count: number; lines: Match[] }[] = [];
      for (const id of new Set(listed.items.map((entry) => entry.fileId))) {
        const { name, text } = await shelf.file(id);
        const { count, lines } = await matchesIn(text ?? '', pattern, room, call.signal);
        room -= lines.length;
        if (count > 0) files.push({ file_id: id, filename: name, count, lines });
      }
      call.detail.file_ids = files.map((file) => file.file_id);
      const unread = listed.total - listed.items.length;
      const warning = `${unread} files were not searched. Find files with the other tools, and give a \`file_id\`.`;
      return { files, ...(unread > 0 && { warning }) };
    },
  );

  return [
    grep,
    viewer('view_knowledge_file', 'Read a document from a knowledge base, a part at a time.'),
    viewer('view_file', 'Read an attached document, a part at a time.'),
    viewNote(async (id, call) => (await Shelf.of(library, call)).note(id)),
  ];
}
