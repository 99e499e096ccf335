import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';

const MAX_LINE_LENGTH = 2000;
const MAX_LINES_REPORTED = 2000;
const LAST_LINES_KEPT = 40;
const UNSTORABLE = /[\p{Control}\p{Surrogate}]/gu;

/** What a build prints, made safe to store and show, and bounded: a build script may say anything. */
export class Transcript {
  private readonly last: string[] = [];
  private count = 0;

  constructor(private readonly report: (line: string) => void) {}

  get ending(): string {
    return this.last.join('\n');
  }

  add(text: string): void {
    const line = stripVTControlCharacters(text.slice(0, MAX_LINE_LENGTH)).replace(UNSTORABLE, ' ');
    if (this.last.push(line) > LAST_LINES_KEPT) this.last.shift();
    if (++this.count < MAX_LINES_REPORTED) this.report(line);
    if (this.count === MAX_LINES_REPORTED) this.report('[too much output: lines are dropped]');
  }

  async follow(stream: Readable, reword: (line: string) => string): Promise<void> {
    let unfinished = '';
    for await (const piece of stream.setEncoding('utf8')) {
      const lines = `${unfinished}${String(piece)}`.split('\n');
      unfinished = lines.pop()!.slice(0, MAX_LINE_LENGTH);
      for (const line of lines) this.add(reword(line));
    }
    if (unfinished) this.add(reword(unfinished));
  }
}
