export interface Passage {
  /** Where it begins in the whole text. */
  start: number;
  text: string;
}

export const PASSAGE_LENGTH = 1000;
const OVERLAP = 100;
/** Where a passage may end, from best to worst. */
const BREAKS = [/\n\s*\n/g, /[.!?]\s|[。！？]/g, /\n/g, /[\s，、；]/g];

/** Cuts a text at paragraphs, sentences or words. Each passage repeats the end of the last. */
export function* passagesOf(whole: string): Generator<Passage> {
  for (let start = 0, end = 0; end < whole.length; start = resumption(whole, end)) {
    end = endOf(whole, start);
    const text = whole.slice(start, end).trim();
    if (text) yield { start: whole.indexOf(text, start), text };
  }
}

function endOf(whole: string, start: number): number {
  const [earliest, latest] = [start + PASSAGE_LENGTH / 2, start + PASSAGE_LENGTH];
  if (latest >= whole.length) return whole.length;
  for (const pattern of BREAKS) {
    const last = [...whole.slice(earliest, latest).matchAll(pattern)].at(-1);
    if (last) return earliest + last.index + last[0].length;
  }
  return betweenCharacters(whole, latest);
}

function resumption(whole: string, end: number): number {
  const earliest = end - OVERLAP;
  const gap = whole.slice(earliest, end - 1).search(/[\s。，]/);
  return betweenCharacters(whole, earliest + gap + 1);
}

function betweenCharacters(whole: string, at: number): number {
  return /[\udc00-\udfff]/.test(whole.charAt(at)) ? at - 1 : at;
}
