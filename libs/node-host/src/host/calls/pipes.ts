import {
  Fault,
  type hostMethods,
  isObject,
  type ModelList,
  type PipeOutput,
} from '@penstock/protocol';
import type { ParamsOf, Served } from '@penstock/rpc';
import type { ChatRequest, Model, PipeExtras } from '@penstock/sdk';

import { unusable } from '../values.ts';
import type { Turn } from './turn.ts';

export async function listModels(turn: Turn, _params: null, call: Served): Promise<ModelList> {
  const { models = [] } = turn.plugin.as('pipe');
  const listed: unknown = Array.isArray(models) ? models : await turn.withContext(call, models);
  if (!Array.isArray(listed) || !listed.every(isModel)) {
    throw unusable('models', listed, 'a list of objects that each have an `id`');
  }
  return listed.map((model) => {
    const { id, name = id } = model;
    return { ...model, id: String(id), name: String(name) };
  });
}

export async function runPipe(
  turn: Turn,
  { body, task, tools: offered }: ParamsOf<typeof hostMethods.pipe>,
  call: Served<PipeOutput>,
): Promise<null> {
  const plugin = turn.plugin.as('pipe');
  const { signal } = call;
  const tools: PipeExtras['tools'] = {};
  for (const [name, { spec }] of Object.entries(offered)) {
    const use = (input = {}): Promise<string> =>
      turn.session.call('useTool', { name, arguments: JSON.stringify(input) }, { signal });
    tools[name] = { spec, call: use };
  }
  await turn.withContext(
    call,
    async (context) => {
      const extended = Object.assign(context, { task, tools });
      for await (const output of outputsOf(await plugin.pipe(body as ChatRequest, extended))) {
        await call.send(output);
        signal.throwIfAborted();
      }
    },
    call,
  );
  return null;
}

function isModel(value: unknown): value is Model {
  return isObject(value) && 'id' in value;
}

async function* outputsOf(answer: unknown): AsyncGenerator<PipeOutput> {
  if (answer === undefined || answer === null) return;
  if (typeof answer === 'string') yield { text: answer };
  else if (answer instanceof Response) yield* outputsOfResponse(answer);
  else if (isIterable(answer)) yield* outputsOfPieces(answer);
  else if (isObject(answer)) yield { json: answer };
  else throw unusable('pipe', answer, 'text, an object, an iterator or a response');
}

function isIterable(value: unknown): value is AsyncIterable<unknown> {
  return Symbol.asyncIterator in Object(value) || Symbol.iterator in Object(value);
}

async function* outputsOfPieces(pieces: AsyncIterable<unknown>): AsyncGenerator<PipeOutput> {
  const decoder = new TextDecoder();
  for await (const piece of pieces) {
    if (piece instanceof Uint8Array) yield { line: decoder.decode(piece, { stream: true }) };
    else if (isObject(piece)) yield { json: piece };
    else if (typeof piece === 'string') yield { line: piece };
    else if (piece !== undefined && piece !== null) yield { line: JSON.stringify(piece) };
  }
}

async function* outputsOfResponse(response: Response): AsyncGenerator<PipeOutput> {
  const { status, headers, body } = response;
  if (status >= 400) {
    throw new Fault('plugin_error', await response.text(), { status: Math.min(status, 599) });
  }
  const type = headers.get('content-type')?.toLowerCase() ?? '';
  if (type.startsWith('application/json')) {
    const text = await response.text();
    const document: unknown = JSON.parse(text);
    return yield isObject(document) ? { json: document } : { text };
  }
  let isEventStream: boolean | undefined = type.startsWith('text/event-stream') || undefined;
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    // Many services send an event stream without saying that it is one.
    isEventStream ??= text.startsWith('data:');
    yield isEventStream ? { sse: text } : { text };
  }
}
