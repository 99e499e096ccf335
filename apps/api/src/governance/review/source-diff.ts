import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';

/** It runs on the event loop. */
const PATIENCE_MS = 500;

/** A unified diff, or null if the two have too little in common to be compared quickly. */
export function sourceDiff(live: string, proposed: string): string | null {
  const [before, after] = [linesOf(live), linesOf(proposed)];
  if (before === after) return '';
  const options = { timeout: PATIENCE_MS, headerOptions: FILE_HEADERS_ONLY };
  return (
    createTwoFilesPatch('live', 'proposed', before, after, undefined, undefined, options) ?? null
  );
}

/** A lone CR or a line separator can end a comment, so what follows it must show as a line. */
function linesOf(source: string): string {
  return source.replace(/^\uFEFF/, '').replace(/\r\n?|[\u2028\u2029]/g, '\n');
}
