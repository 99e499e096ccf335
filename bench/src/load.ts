import { setTimeout as sleep } from 'node:timers/promises';

import type { Endpoint } from './targets/target.ts';
import { takeTurn } from './turn.ts';
import { type Pace, paces, sharedClock, STREAM_PAUSE_MS } from './workloads.ts';

const MAX_TURNS_PER_CLIENT = 10_000;
/** About 200 a second, and never in step with the chunks. */
const STREAM_OPENS_EVERY_MS = 5.1;

export interface Plan {
  seconds: number;
  stopping: AbortSignal;
}

export interface Load {
  turns: number;
  /** Turns a second; of open streams, chunks a second. */
  rate: number;
  /** How long each turn's first token took; of open streams, each chunk. */
  waitsMs: number[];
  /** Only open streams go on after a failure. */
  failures: unknown[];
}

/** Each client takes turn after turn for `seconds`, and finishes the one it is in. */
export async function takeTurns(
  endpoint: Endpoint,
  pace: Pace,
  { seconds, stopping }: Plan,
): Promise<Load> {
  const { clients, chunks, pauseMs, minTurns } = paces[pace];
  const load: Load = { turns: 0, rate: 0, waitsMs: [], failures: [] };

  const runClient = async (index: number): Promise<void> => {
    // Spread over one answer's length: clients in step would flatter a product that batches.
    await sleep((index / clients) * (chunks + 1) * pauseMs);
    const started = performance.now();
    const elapsedSeconds = (): number => (performance.now() - started) / 1000;
    let turns = 0;
    do {
      stopping.throwIfAborted();
      const asked = performance.now();
      let firstTokenMs = 0;
      await takeTurn(endpoint, { model: pace, chunks }, () => {
        firstTokenMs ||= performance.now() - asked;
      });
      load.waitsMs.push(firstTokenMs);
    } while (++turns < minTurns || (turns < MAX_TURNS_PER_CLIENT && elapsedSeconds() < seconds));
    load.turns += turns;
    load.rate += turns / elapsedSeconds();
  };
  await Promise.all(Array.from({ length: clients }, (_, index) => runClient(index)));
  return load;
}

/** Opens streams one by one, each to last until `seconds` after the last has opened. */
export async function holdStreams(
  endpoint: Endpoint,
  count: number,
  { seconds, stopping }: Plan,
): Promise<Load> {
  const load: Load = { turns: count, rate: 0, waitsMs: [], failures: [] };
  // Chunks are timed from when the last stream has begun, or failed, until the first has ended.
  const waiting = new Set(Array.from({ length: count }, (_, index) => index));
  let allOpenAt = 0;
  let firstEndAt = 0;

  const hold = async (index: number): Promise<void> => {
    await sleep(index * STREAM_OPENS_EVERY_MS);
    stopping.throwIfAborted();
    const lastsMs = (count - index) * STREAM_OPENS_EVERY_MS + seconds * 1000;
    const chunks = Math.ceil(lastsMs / STREAM_PAUSE_MS) + 1;
    try {
      await takeTurn(endpoint, { model: 'streams', chunks, max_tokens: chunks }, (text) => {
        waiting.delete(index);
        if (waiting.size > 0 || firstEndAt) return;
        const now = sharedClock();
        allOpenAt ||= now;
        // A target may have joined several chunks into one.
        for (const stamp of text.split('@').slice(1)) load.waitsMs.push(now - parseFloat(stamp));
      });
      firstEndAt ||= sharedClock();
    } catch (error) {
      waiting.delete(index);
      load.failures.push(error);
    }
  };
  await Promise.all([...waiting].map(hold));
  if (!allOpenAt) load.failures.push('They were never all open at once. Raise --seconds.');
  return { ...load, rate: (1000 * load.waitsMs.length) / (firstEndAt - allOpenAt) };
}
