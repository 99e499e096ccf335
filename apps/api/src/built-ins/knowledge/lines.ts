import { setImmediate } from 'node:timers/promises';

import { storableText } from '@penstock/db';
import { Fault } from '@penstock/protocol';

const MAX_LINE_SHOWN = 300;
/** Other turns get the event loop after this many characters, and a longer line is cut into pieces. */
const SLICE = 20_000;
const PIECE_OVERLAP = 200;

export interface Pattern {
  /** Where the first match begins, or -1. */
  indexIn(text: string): number;
}

export interface Match {
  line: number;
  text: string;
}

interface Part {
  offset: number;
  max_chars: number;
  line_numbers: boolean;
  start_line?: number | undefined;
  end_line?: number | undefined;
}

interface Excerpt {
  content: string;
  total_chars: number;
  next_offset?: number;
}

export function excerptOf(text: string, part: Part): Excerpt {
  const start = part.start_line ? startOfLine(text, part.start_line) : part.offset;
  const wanted = part.end_line ? startOfLine(text, part.end_line + 1) : text.length;
  const end = Math.min(wanted, start + part.max_chars);
  let content = storableText(text.slice(start, end));
  if (part.line_numbers && content) {
    const first = text.slice(0, start).split('\n').length;
    const lines = content.replace(/\n$/, '').split('\n');
    content = lines.map((line, at) => `${first + at}: ${line}`).join('\n');
  }
  return { content, total_chars: text.length, ...(end < wanted && { next_offset: end }) };
}

function startOfLine(text: string, line: number): number {
  let at = 0;
  for (let passed = 1; passed < line && at < text.length; passed++) {
    at = text.indexOf('\n', at) + 1 || text.length;
  }
  return at;
}

/** A model wrote it, so it runs on an engine that never backtracks. Else it is exact text. */
export async function patternOf(source: string, ignoresCase: boolean): Promise<Pattern> {
  const { RE2JS, RE2JSException } = await import('re2js');
  const flags = ignoresCase ? RE2JS.CASE_INSENSITIVE : 0;
  const exact = RE2JS.quote(source);
  let compiled = RE2JS.compile(exact, flags);
  try {
    RE2JS.compile(source, flags);
    compiled = RE2JS.compile(`${exact}|(?:${source})`, flags);
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
  }
  if (compiled.programSize() > 1000)
    throw new Fault('invalid_arguments', 'The pattern is too complex.');
  return {
    indexIn(text) {
      const matcher = compiled.matcher(text);
      return matcher.find() ? matcher.start() : -1;
    },
  };
}

/** Counts the lines that match, and quotes the first few. */
export async function matchesIn(
  whole: string,
  pattern: Pattern,
  quoted: number,
  signal: AbortSignal,
): Promise<{ count: number; lines: Match[] }> {
  const lines: Match[] = [];
  let [count, unbroken] = [0, SLICE];
  for (const [index, line] of whole.split('\n').entries()) {
    for (let from = 0; from < line.length; from += SLICE - PIECE_OVERLAP) {
      const piece = line.slice(from, from + SLICE);
      if ((unbroken += piece.length) > SLICE) {
        await setImmediate();
        signal.throwIfAborted();
        unbroken = 0;
      }
      const at = pattern.indexIn(piece);
      if (at < 0) continue;
      const start = Math.max(0, at - MAX_LINE_SHOWN / 3);
      const text = storableText(piece.slice(start, start + MAX_LINE_SHOWN));
      if (count++ < quoted) lines.push({ line: index + 1, text });
      break;
    }
  }
  return { count, lines };
}
