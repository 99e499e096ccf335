import { Injectable } from '@nestjs/common';
import { CallSlots } from '@penstock/plugin-runtime';
import {
  chatRequest,
  Fault,
  isObject,
  type JsonObject,
  parsedJson,
  type PipelineCall,
  type PipelinesRequest,
  transcript,
} from '@penstock/protocol';
import { z } from 'zod';

import { type AnswerReader, CUT_SHORT } from '../answers/answer-reader.ts';
import { reportedError } from '../answers/reported-error.ts';
import type { ResponseHead } from '../providers/exchange.ts';
import { refusal, retryAfterOf, scrubberOf } from '../providers/failures.ts';
import { bearer } from '../providers/openai.ts';
import type { Errand } from '../providers/provider.ts';
import { type ProviderRequest, Transport } from '../providers/transport.ts';

/** Statuses that come from the server or a proxy before it, and not from a filter. */
const NOT_THE_FILTERS = new Set([401, 404, 405, 502, 503, 504]);

/** Speaks the HTTP protocol of Open WebUI's Pipelines server, and holds each call to its policy. */
@Injectable()
export class PipelinesClient {
  private readonly slots = new Map<string, CallSlots>();

  constructor(private readonly transport: Transport) {}

  async pipe(call: PipelineCall, signal: AbortSignal, answer: AnswerReader): Promise<void> {
    const { connection, id, policy, body, user } = call;
    // The server refuses a message without content, as a call of a tool is.
    const messages = transcript
      .parse(body)
      .messages.map((one) => ({ ...one, content: one.content ?? '' }));
    const request = {
      ...jsonRequest({ connection }, 'POST', ['chat', 'completions']),
      body: JSON.stringify({ ...body, model: id, messages, user }),
      patience: { seconds: policy.timeout_seconds, setting: 'timeout_seconds' },
    };
    await this.inSlot(call, signal, () =>
      this.transport.answer({ connection, signal }, request, answer),
    );
    // It gives no last chunk to a pipe that returns a plain iterator.
    if (answer.isProviderStream && !answer.complete) throw CUT_SHORT;
  }

  async filter(
    hook: 'inlet' | 'outlet',
    call: PipelineCall,
    signal: AbortSignal,
  ): Promise<JsonObject> {
    const { connection, id, policy, body, user } = call;
    const seconds = policy.timeout_seconds;
    const request: ProviderRequest = {
      ...jsonRequest({ connection }, 'POST', [id, 'filter', hook], { body, user }),
      patience: { seconds, setting: 'timeout_seconds' },
      refusal: (head, text) => filterRefusal(head, text, scrubberOf(connection)),
    };
    const text = await this.inSlot(call, signal, () =>
      within(seconds, signal, (either) =>
        this.transport.text({ connection, signal: either }, request),
      ),
    );
    const shape = hook === 'outlet' ? transcript : chatRequest;
    const { data, error } = shape.safeParse(parsedJson(text));
    if (!error) return data;
    throw new Fault(
      'plugin_error',
      `\`${hook}\` gave an unusable result. ${z.prettifyError(error)}`,
    );
  }

  async manage(errand: Errand, request: PipelinesRequest): Promise<JsonObject> {
    const { method, path, json, file, secrets } = request;
    const plain = jsonRequest(errand, method, path, json);
    const text = await this.transport.text(errand, {
      ...(file ? await withFile(plain, file) : plain),
      refusal: (head, said) => refusal(head, said, scrubberOf(errand.connection, secrets)),
    });
    const result = parsedJson(text);
    if (isObject(result)) return result;
    throw new Fault('provider_error', 'The server did not answer as a Pipelines server does.');
  }

  private async inSlot<Result>(
    { connection, id, policy }: PipelineCall,
    signal: AbortSignal,
    work: () => Promise<Result>,
  ): Promise<Result> {
    const key = `${connection.url} ${id}`;
    const slots = this.slots.get(key) ?? new CallSlots();
    this.slots.set(key, slots);
    await slots.take(policy.concurrency, policy.timeout_seconds * 1000, signal);
    try {
      return await work();
    } finally {
      slots.release();
    }
  }
}

function jsonRequest(
  { connection }: Pick<Errand, 'connection'>,
  method: PipelinesRequest['method'],
  path: string[],
  json?: JsonObject,
): ProviderRequest {
  return {
    method,
    path: path.map(encodeURIComponent).join('/'),
    headers: { 'content-type': 'application/json', ...bearer(connection) },
    body: json && JSON.stringify(json),
  };
}

async function withFile(
  request: ProviderRequest,
  { name, base64 }: NonNullable<PipelinesRequest['file']>,
): Promise<ProviderRequest> {
  const form = new FormData();
  form.set('file', new Blob([Buffer.from(base64, 'base64')]), name);
  const encoded = new Response(form);
  const headers = { ...request.headers, 'content-type': encoded.headers.get('content-type')! };
  return { ...request, headers, body: Buffer.from(await encoded.arrayBuffer()) };
}

/** Bounds a whole call, however steadily its response trickles in. */
async function within<Result>(
  seconds: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const late = new AbortController();
  const overdue = (): void =>
    late.abort(new Fault('timeout', `It timed out after ${seconds} s (timeout_seconds).`));
  const timer = setTimeout(overdue, seconds * 1000);
  try {
    return await work(AbortSignal.any([signal, late.signal]));
  } finally {
    clearTimeout(timer);
  }
}

/** A filter refuses by raising, which the server reports as a 500 with the exception's text. */
function filterRefusal(head: ResponseHead, text: string, scrub: (text: string) => string): Fault {
  const { status } = head;
  const said = parsedJson(text);
  if (status < 400 || NOT_THE_FILTERS.has(status) || !isObject(said)) {
    return new Fault('provider_error', `Its server answered ${status}.`);
  }
  return new Fault('plugin_error', reportedError(said, scrub).message, {
    exception: 'HTTPException',
    status: status < 500 ? status : undefined,
    retryAfter: retryAfterOf(head),
  });
}
