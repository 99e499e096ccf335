import { StringDecoder } from 'node:string_decoder';

import { createParser } from 'eventsource-parser';
import { request } from 'undici';

import type { Ask, Endpoint } from './targets/target.ts';
import { expectedAnswer, messagesFor } from './workloads.ts';

const TURN_DEADLINE_MS = 180_000;
const TIME_STAMPS = /@[\d.]+/g;

interface Chunk {
  choices?: { delta?: { content?: string | null } }[];
}

let turnsTaken = 0;

/** Passes on each piece of text as it arrives, and throws unless the whole answer is right. */
export async function takeTurn(
  endpoint: Endpoint,
  { chunks, ...fields }: { model: string; chunks: number; max_tokens?: number },
  onText: (text: string) => void,
): Promise<void> {
  const turn = ++turnsTaken;
  const body = { ...fields, stream: true, messages: messagesFor(turn) };
  const answer = await endpoint.ask(body, onText, AbortSignal.timeout(TURN_DEADLINE_MS));
  const [text, expected] = [
    answer.replace(TIME_STAMPS, ''),
    expectedAnswer(endpoint, turn, chunks),
  ];
  if (text !== expected) throw new Error(`Wrong answer.\nExpected: ${expected}\nReceived: ${text}`);
}

/** Asks an OpenAI-compatible API, with `fields` added to each request. */
export function askOpenAi(baseUrl: string, headers: object = {}, fields: object = {}): Ask {
  return async (sent, onText, signal) => {
    const { statusCode, body } = await request(`${baseUrl}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify({ ...sent, ...fields }),
      signal,
    });
    if (statusCode !== 200) throw new Error(`A turn gave ${statusCode}: ${await body.text()}`);

    let text = '';
    let lastEvent = '';
    const parser = createParser({
      onEvent({ data }) {
        lastEvent = data;
        const piece = data !== '[DONE]' && (JSON.parse(data) as Chunk).choices?.[0]?.delta?.content;
        if (!piece) return;
        text += piece;
        onText(piece);
      },
    });
    const decoder = new StringDecoder();
    for await (const bytes of body) parser.feed(decoder.write(bytes as Buffer));
    if (lastEvent !== '[DONE]') throw new Error(`A stream ended with: ${lastEvent}`);
    return text;
  };
}
