import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';

import type { Chunk, PluginEvent } from '@penstock/protocol';
import { StartupError } from '@penstock/settings';
import { EventSourceParserStream } from 'eventsource-parser/stream';

import { printable, remark } from './output.ts';
import { askFor, askOrNothing, askWhether } from './prompts.ts';
import { Refusal, type Server } from './server.ts';

export interface ChatOptions {
  model?: string;
  tool?: string[];
  json?: boolean;
}

type Part = Partial<Pick<Chunk, 'choices'>> & {
  id: string;
  event?: PluginEvent & { call_id?: string };
  detail?: string;
};
type Message = { role: string; content: string };

/** One turn for a message that is given or piped in. Otherwise a conversation, which is not saved. */
export async function chat(server: Server, given: string, options: ChatOptions): Promise<boolean> {
  const model = options.model ?? (await firstModel(server));
  const messages: Message[] = [];
  const exchange = async (content: string): Promise<void> => {
    const question = { role: 'user', content };
    const request = { model, messages: [...messages, question], tool_ids: options.tool };
    messages.push(question, {
      role: 'assistant',
      content: await takeTurn(server, request, options),
    });
  };

  if (given || !process.stdin.isTTY) {
    const message = given || (await text(process.stdin));
    if (!message.trim()) throw new StartupError('The message is empty.');
    await exchange(message);
    return true;
  }
  remark('An empty message ends the conversation.');
  for (let message; (message = await askOrNothing(model));) {
    // What a filter has refused stays out of the history, so the conversation can go on.
    await exchange(message).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      remark(error.message);
    });
  }
  return true;
}

/** As in the console, a provider's model goes before a pipe. */
async function firstModel(server: Server): Promise<string> {
  const { data } = await server.get<{ data: { id: string; pipe?: object }[] }>('/v1/models');
  const model = data.find(({ pipe }) => !pipe) ?? data[0];
  if (!model) throw new StartupError('No model is shared with you.');
  return model.id;
}

async function takeTurn(server: Server, request: object, { json }: ChatOptions): Promise<string> {
  const body = await server.send('POST', '/v1/chat/completions', {
    ...request,
    stream: true,
    include_events: true,
  });
  const stream = Readable.toWeb(body)
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream());
  const answer = { id: '', content: '', events: [] as PluginEvent[] };
  for await (const { data } of stream) {
    if (data === '[DONE]') {
      console.log(json ? JSON.stringify(answer) : '');
      return answer.content;
    }
    const { id, choices, event, detail } = JSON.parse(data) as Part;
    if (detail) throw new Refusal(500, detail);
    const words = choices?.[0]?.delta.content ?? '';
    Object.assign(answer, { id, content: answer.content + words });
    if (!json) process.stdout.write(printable(words));
    if (!event) continue;
    answer.events.push(event);
    if (event.call_id)
      await server.post(`/api/v1/turns/${id}/calls/${event.call_id}`, {
        value: await answerTo(event),
      });
    else if (!json) mention(event);
  }
  throw new StartupError('The answer was cut short.');
}

function mention({ type, data }: PluginEvent): void {
  const { description, content, name } = (data ?? {}) as Record<string, unknown>;
  const words = { status: description, notification: content, 'tool:call': name }[type];
  if (typeof words === 'string') remark(`[${type}] ${words}`);
}

/** With nobody at the terminal, every answer is a no. */
async function answerTo({ type, data }: PluginEvent): Promise<unknown> {
  const { title, message, type: kind } = (data ?? {}) as Record<string, string | undefined>;
  const question = [title, message].filter(Boolean).join(' ');
  if (process.stdin.isTTY && type === 'confirmation') return askWhether(question);
  if (process.stdin.isTTY && type === 'input')
    return askFor(question, kind === 'password' ? kind : 'text');
  remark(`[${type}] Declined: ${question}`);
  return false;
}
