import type { Readable } from 'node:stream';

const NEWLINE = 0x0a;

export interface LineReader {
  maxBytes: number;
  onLine: (line: string) => void;
  /** The line is dropped, and reading goes on after it. */
  onOverflow: () => void;
}

/** `readline` has no limit on a line, and `split2` takes quadratic time over a long one. */
export function readLines(stream: Readable, { maxBytes, onLine, onOverflow }: LineReader): void {
  let parts: Buffer[] = [];
  let size = 0;

  const collect = (part: Buffer): void => {
    if (size > maxBytes) return;
    size += part.length;
    if (size <= maxBytes) return void parts.push(part);
    parts = [];
    onOverflow();
  };
  const finishLine = (): void => {
    const line = parts.length === 1 ? parts[0]! : Buffer.concat(parts);
    parts = [];
    size = 0;
    if (line.length > 0) onLine(line.toString());
  };

  stream.on('end', finishLine).on('data', (bytes: Buffer) => {
    let start = 0;
    for (let end; (end = bytes.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      collect(bytes.subarray(start, end));
      finishLine();
    }
    if (start < bytes.length) collect(bytes.subarray(start));
  });
}
