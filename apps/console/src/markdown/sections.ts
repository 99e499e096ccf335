export interface Section {
  text: string;
  /** Present if it is folded away. */
  fold?: { summary: string; isReasoning: boolean };
}

const FENCE = /^\s*(`{3,}|~{3,})/;
const OPENING = /^\s*<(think|thinking|details)(\s[^>]*)?>/i;
const SUMMARY = /^\s*<summary>([^]*?)<\/summary>/i;

/**
 * Cuts out `<think>` and `<details>`, the only markup that has a meaning here. With `atParagraphs`
 * it also cuts between blocks, so that those of a growing text need not be parsed again.
 */
export function sectionsOf(source: string, atParagraphs: boolean): Section[] {
  const sections: Section[] = [];
  let [start, at, fence, wasBlank] = [0, 0, '', false];
  const cut = (): void => {
    if (source.slice(start, at).trim()) sections.push({ text: source.slice(start, at) });
    start = at;
  };
  while (at < source.length) {
    const line = source.slice(at, source.indexOf('\n', at) + 1 || undefined);
    const opening = !fence && OPENING.exec(line);
    if (opening) {
      cut();
      const { section, length } = foldAt(source.slice(at + opening[0].length), opening);
      sections.push(section);
      start = at += opening[0].length + length;
      continue;
    }
    if (atParagraphs && !fence && wasBlank && /^\S/.test(line)) cut();
    const mark = FENCE.exec(line)?.[1];
    if (mark && !fence) fence = mark;
    else if (mark?.startsWith(fence) && line.trim() === mark) fence = '';
    wasBlank = line.trim() === '';
    at += line.length;
  }
  cut();
  return sections;
}

/** One that is not closed yet runs to the end. */
function foldAt(
  rest: string,
  [, tag, attributes = '']: RegExpExecArray,
): { section: Section; length: number } {
  const closing = new RegExp(`</${tag}>`, 'i').exec(rest);
  const inside = rest.slice(0, closing?.index);
  const [heading = '', summary = ''] = SUMMARY.exec(inside) ?? [];
  const isReasoning = /^think/i.test(tag!) || attributes.includes('reasoning');
  return {
    section: { text: inside.slice(heading.length), fold: { summary: summary.trim(), isReasoning } },
    length: inside.length + (closing?.[0].length ?? 0),
  };
}
