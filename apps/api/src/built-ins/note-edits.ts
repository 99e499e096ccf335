import { Fault } from '@penstock/protocol';
import { z } from 'zod';

import { offset } from './built-in-tool.ts';

export const noteEdit = z.object({
  action: z.enum(['replace_text', 'replace']).describe('"replace" replaces the whole note'),
  content: z.string().describe('The new text'),
  find: z.string().min(1).nullish().describe('The exact text to replace'),
  occurrence: offset.nullish().describe('Which match of `find`, from 0, if there are several'),
  replace_all: z.boolean().nullish(),
  start: offset.nullish().describe('With `end`, a range of characters, in place of `find`'),
  end: offset.nullish(),
});
type Edit = z.infer<typeof noteEdit>;
type Range = { start: number; end: number; content: string };

/** Every edit refers to the text as it was before any of them. */
export function edited(text: string, edits: Edit[]): string {
  const ranges = edits
    .flatMap((edit) => rangesOf(text, edit))
    .toSorted((a, b) => a.start - b.start || a.end - b.end);
  let [result, done] = ['', 0];
  for (const { start, end, content } of ranges) {
    if (start < done) throw refusal('Two operations overlap.');
    result += text.slice(done, start) + content;
    done = end;
  }
  return result + text.slice(done);
}

function rangesOf(text: string, edit: Edit): Range[] {
  const { action, content, find, occurrence, start, end } = edit;
  if (action === 'replace') return [{ start: 0, end: text.length, content }];
  if (!find) {
    const characters = Array.from(text);
    if (start == null || end == null || start > end || end > characters.length) {
      throw refusal(`Give \`find\`, or a \`start\` and an \`end\` from 0 to ${characters.length}.`);
    }
    const at = (count: number): number => characters.slice(0, count).join('').length;
    return [{ start: at(start), end: at(end), content }];
  }

  const matches: Range[] = [];
  for (let at = text.indexOf(find); at >= 0; at = text.indexOf(find, at + find.length)) {
    matches.push({ start: at, end: at + find.length, content });
  }
  const chosen = occurrence == null ? matches : matches.slice(occurrence, occurrence + 1);
  if (chosen.length === 1 || (chosen.length > 1 && edit.replace_all)) return chosen;
  const advice = matches.length > 0 ? ' Choose with `occurrence` or `replace_all`.' : '';
  throw refusal(`The text to find is in the note ${matches.length} times.${advice}`);
}

function refusal(reason: string): Fault {
  return new Fault('invalid_arguments', `${reason} Nothing was changed.`);
}
