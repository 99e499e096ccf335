import type { Readable } from 'node:stream';

import type { Confined } from './contract.ts';

/** Kills a sandbox at its deadline, when it is cancelled, or once `watch` is done with it. */
export async function withinTime<Result>(
  { kill }: Confined,
  seconds: number,
  cancel: AbortSignal,
  watch: () => Promise<Result>,
): Promise<{ result: Result; isOverdue: boolean }> {
  const deadline = AbortSignal.timeout(Math.ceil(seconds * 1000));
  for (const signal of [deadline, cancel]) signal.addEventListener('abort', kill);
  try {
    cancel.throwIfAborted();
    return { result: await watch(), isOverdue: deadline.aborted };
  } finally {
    for (const signal of [deadline, cancel]) signal.removeEventListener('abort', kill);
    kill();
  }
}

/** Undefined if there is more, and then `stop` has been called. */
export async function textUpTo(
  limit: number,
  stream: Readable,
  stop: () => void,
): Promise<string | undefined> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of stream as AsyncIterable<Buffer>) {
    size += piece.length;
    if (size > limit) {
      stop();
      return undefined;
    }
    pieces.push(piece);
  }
  return Buffer.concat(pieces).toString();
}
