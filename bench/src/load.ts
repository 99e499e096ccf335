import { setTimeout as sleep } from 'node:timers/promises';

import { createParser } from 'eventsource-parser';
import { request } from 'undici';

import type { Endpoint } from './targets/target.ts';
import { CHUNKS, expectedAnswer, messagesFor, type Pace, paces } from './workloads.ts';

const TURN_DEADLINE_MS = 120_000;
const MAX_TURNS_PER_CLIENT = 10_000;

export interface Load {
  turnsPerSecond: number;
  /** One for each turn. */
  firstTokenMs: number[];
}

interface Chunk {
  choices?: { delta?: { content?: string | null } }[];
}

let turnsTaken = 0;

/** Each client takes turn after turn for `seconds`, and finishes the one it is in. */
export async function applyLoad(
  endpoint: Endpoint,
  pace: Pace,
  seconds: number,
  stopping: AbortSignal,
): Promise<Load> {
  const { clients, pauseMs } = paces[pace];
  const load: Load = { turnsPerSecond: 0, firstTokenMs: [] };

  const runClient = async (index: number): Promise<void> => {
    // Spread over one answer's length: clients in step would flatter a product that batches.
    await sleep((index / clients) * (CHUNKS + 1) * pauseMs);
    const started = performance.now();
    const elapsedSeconds = (): number => (performance.now() - started) / 1000;
    let turns = 0;
    do {
      stopping.throwIfAborted();
      load.firstTokenMs.push(await takeTurn(endpoint, pace));
    } while (++turns < MAX_TURNS_PER_CLIENT && elapsedSeconds() < seconds);
    load.turnsPerSecond += turns / elapsedSeconds();
  };
  await Promise.all(Array.from({ length: clients }, (_, index) => runClient(index)));
  return load;
}

/** Gives the time to the first token, and throws unless the whole answer is right. */
async function takeTurn({ url, token, fields, plugins }: Endpoint, pace: Pace): Promise<number> {
  const turn = ++turnsTaken;
  const started = performance.now();
  const { statusCode, body } = await request(`${url}/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ model: pace, stream: true, messages: messagesFor(turn), ...fields }),
    signal: AbortSignal.timeout(TURN_DEADLINE_MS),
  });
  if (statusCode !== 200) throw new Error(`A turn gave ${statusCode}: ${await body.text()}`);

  let text = '';
  let lastEvent = '';
  let firstTokenMs = 0;
  const parser = createParser({
    onEvent({ data }) {
      lastEvent = data;
      if (data !== '[DONE]') text += (JSON.parse(data) as Chunk).choices?.[0]?.delta?.content ?? '';
      if (text) firstTokenMs ||= performance.now() - started;
    },
  });
  const decoder = new TextDecoder();
  for await (const bytes of body) parser.feed(decoder.decode(bytes as Buffer, { stream: true }));

  const expected = expectedAnswer(plugins, turn);
  if (lastEvent !== '[DONE]') throw new Error(`A stream ended with: ${lastEvent}`);
  if (text !== expected) throw new Error(`Wrong answer.\nExpected: ${expected}\nReceived: ${text}`);
  return firstTokenMs;
}
