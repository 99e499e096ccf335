import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

import type { Loose } from '../loose.ts';
import type { Interruption } from './steps.ts';

export interface ModelRequest {
  body: { model: string; messages: Loose[]; stream?: boolean } & Record<string, Loose>;
  headers: IncomingHttpHeaders;
  /** Whether the connection closed before the reply was complete. */
  aborted: boolean;
}

export interface Reply {
  send(response: ServerResponse, request: ModelRequest): Promise<void> | void;
}

type Delta = Record<string, unknown>;
export type Step = string | Delta | Interruption;

export interface Script {
  steps: Step[];
  finishReason?: string;
  usage?: object;
  /** Provider fields, added to every chunk or to the completion. */
  extra?: object;
}

const EVENT_STREAM = { 'content-type': 'text/event-stream' };
export const USAGE = { prompt_tokens: 7, completion_tokens: 3, total_tokens: 10 };

export function say(...steps: Step[]): Reply {
  return answer({ steps });
}

export function answer({ steps, finishReason = 'stop', usage = USAGE, extra }: Script): Reply {
  return {
    async send(response, { body }) {
      const envelope = { id: 'chatcmpl-scripted', created: 1, model: body.model, ...extra };
      const chunk = (delta: Delta, finish_reason: string | null = null): object => ({
        ...envelope,
        object: 'chat.completion.chunk',
        choices: [{ index: 0, delta, finish_reason }],
      });
      const message: Delta = { role: 'assistant', content: null };

      if (body.stream)
        response.writeHead(200, EVENT_STREAM).write(sse(chunk({ role: 'assistant' })));
      await play(steps, response, (step) => {
        const delta = typeof step === 'string' ? { content: step } : step;
        if (body.stream) response.write(sse(chunk(delta)));
        else append(message, delta);
      });

      if (body.stream) {
        response.end(sse({ ...chunk({}, finishReason), usage }, '[DONE]'));
      } else {
        const choices = [{ index: 0, message, finish_reason: finishReason }];
        sendJson(response, 200, { ...envelope, object: 'chat.completion', choices, usage });
      }
    },
  };
}

export interface ToolCall {
  name: string;
  /** A string is sent as it is, so that it can be malformed. */
  arguments?: object | string;
  id?: string;
}

let callsMade = 0;

export function callTools(...calls: ToolCall[]): Reply {
  const steps = calls.map(({ name, arguments: given = {}, id = `call_${++callsMade}` }, index) => {
    const text = typeof given === 'string' ? given : JSON.stringify(given);
    return { tool_calls: [{ index, id, type: 'function', function: { name, arguments: text } }] };
  });
  return answer({ steps, finishReason: 'tool_calls' });
}

export function httpError(
  status: number,
  body: unknown = { error: { message: `The scripted model answered ${status}.` } },
  headers: Record<string, string> = {},
): Reply {
  return { send: (response) => sendJson(response, status, body, headers) };
}

/** Sends exactly these bytes as an event stream, with a gap so that each piece is read apart. */
export function raw(...pieces: (string | Uint8Array | Interruption)[]): Reply {
  return {
    async send(response) {
      response.writeHead(200, EVENT_STREAM).flushHeaders();
      await play(pieces, response, (piece) => {
        response.write(piece);
        return sleep(1);
      });
      response.end();
    },
  };
}

/** Server-sent events, with objects as JSON and strings, such as `[DONE]`, as they are. */
export function sse(...events: (object | string)[]): string {
  return events
    .map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`)
    .join('');
}

/** Splits text at byte offsets, which may fall inside a character. */
export function cutAt(text: string, offsets: number[]): Uint8Array[] {
  const bytes = Buffer.from(text);
  const starts = [0, ...offsets.toSorted((a, b) => a - b)];
  return starts.map((start, index) => bytes.subarray(start, starts[index + 1]));
}

export function sendJson(
  response: ServerResponse,
  status: number,
  body: unknown,
  headers: Record<string, string> = {},
): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}

async function play<Piece extends string | Delta | Uint8Array>(
  steps: (Piece | Interruption)[],
  response: ServerResponse,
  send: (piece: Piece) => unknown,
): Promise<void> {
  for (const step of steps) {
    if (response.destroyed) return;
    await (typeof step === 'function' ? step(response) : send(step));
  }
}

function append(message: Delta, delta: Delta): void {
  for (const [key, added] of Object.entries(delta)) {
    const held = message[key];
    if (typeof held === 'string' && typeof added === 'string') message[key] = held + added;
    else if (Array.isArray(held)) message[key] = held.concat(added);
    else message[key] = added;
  }
}
