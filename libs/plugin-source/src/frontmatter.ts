import { languageOf } from '@penstock/protocol';
import { z } from 'zod';

export const manifest = z.record(z.string(), z.string());
export type Manifest = z.infer<typeof manifest>;

const BEFORE_THE_DOCSTRING = /^\s*(#|$)/;
const OPENING_QUOTES = /^[ru]?("""|''')/i;
/** A line that starts with a URL is part of a value, and no field called `https`. */
const FIELD = /^([a-z_][\w-]*)[ \t]*:(?!\/\/)(.*)$/is;

/**
 * Reads the `key: value` lines of a module's docstring, with keys in lower case. A value goes on
 * over the lines that are indented further, and over any others up to a blank line or a field.
 */
export function parseFrontmatter(source: string): Manifest {
  const fields = new Map<string, string[]>();
  let open: { lines: string[]; indent: number } | undefined;
  let afterBlank = false;

  const header = languageOf(source) === 'python' ? docstringOf(source) : commentOf(source);
  for (const [number, line] of header.entries()) {
    const text = line.trim();
    const indent = line.length - line.trimStart().length;
    const [, key, value = ''] = FIELD.exec(text) ?? [];

    if (text === '') {
      afterBlank = true;
      continue;
    }
    if (open && (indent > open.indent || (key === undefined && !afterBlank))) {
      open.lines.push(text);
    } else if (key === undefined) {
      open = undefined;
    } else {
      // Text on the line of the opening quotes has no indentation to compare others with.
      open = { lines: [value.trim()], indent: number === 0 ? Infinity : indent };
      fields.set(key.toLowerCase(), open.lines);
    }
    afterBlank = false;
  }
  return Object.fromEntries([...fields].map(([key, lines]) => [key, lines.join('\n').trim()]));
}

/** A TypeScript plugin's first block comment stands for the docstring, if no code comes before it. */
function commentOf(source: string): string[] {
  const lines = source.split(/\r\n?|\n/);
  const code = lines.slice(lines.findIndex((line) => !/^\s*(\/\/|#!|$)/.test(line))).join('\n');
  const [, comment = ''] = /^\s*\/\*\*?(.*?)\*\//s.exec(code) ?? [];
  return comment.split('\n').map((line) => line.replace(/^\s*\* ?/, ''));
}

function docstringOf(source: string): string[] {
  const lines = source.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
  const start = lines.findIndex((line) => !BEFORE_THE_DOCSTRING.test(line));
  const code = lines.slice(start).join('\n');
  const [opening, quotes] = OPENING_QUOTES.exec(code) ?? [];
  if (!opening || !quotes) return [];
  const end = code.indexOf(quotes, opening.length);
  return end === -1 ? [] : code.slice(opening.length, end).split('\n');
}
