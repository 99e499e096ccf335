import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';

import split from 'split2';

const MAX_LINE_LENGTH = 4000;
const MAX_LINES_REPORTED = 2000;
const LAST_LINES_KEPT = 40;

/** What a build prints, made safe to store and show, and bounded: a build script may say anything. */
export class Transcript {
  private readonly last: string[] = [];
  private count = 0;

  constructor(private readonly report: (line: string) => void) {}

  get ending(): string {
    return this.last.join('\n');
  }

  add(text: string): void {
    const line = stripVTControlCharacters(text).replace(/\p{Control}/gu, ' ');
    if (this.last.push(line) > LAST_LINES_KEPT) this.last.shift();
    if (++this.count < MAX_LINES_REPORTED) this.report(line);
    if (this.count === MAX_LINES_REPORTED) this.report('[too much output: lines are dropped]');
  }

  async follow(stream: Readable, reword: (line: string) => string): Promise<void> {
    const lines = stream.pipe(split({ maxLength: MAX_LINE_LENGTH, skipOverflow: true }));
    for await (const line of lines) this.add(reword(String(line)));
  }
}
