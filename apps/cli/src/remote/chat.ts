import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';

import type { Chunk, PluginEvent } from '@penstock/protocol';
import { StartupError } from '@penstock/settings';
import { EventSourceParserStream } from 'eventsource-parser/stream';

import { printable, remark } from './output.ts';
import { askFor, askWhether } from './prompts.ts';
import type { Server } from './server.ts';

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
export async function chat(
  server: Server,
  given: string | undefined,
  options: ChatOptions,
): Promise<boolean> {
  const model = options.model ?? (await firstModel(server));
  const once = given ?? (process.stdin.isTTY ? undefined : await text(process.stdin));
  const messages: Message[] = [];
  do {
    messages.push({ role: 'user', content: once ?? (await askFor(model, 'text')) });
    const content = await takeTurn(server, { model, messages, tool_ids: options.tool }, options);
    messages.push({ role: 'assistant', content });
  } while (once === undefined);
  return true;
}

async function firstModel(server: Server): Promise<string> {
  const { data } = await server.get<{ data: { id: string }[] }>('/v1/models');
  if (!data[0]) throw new StartupError('No model is shared with you.');
  return data[0].id;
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
    if (detail) throw new StartupError(printable(detail));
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
