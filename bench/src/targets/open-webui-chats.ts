import { randomUUID } from 'node:crypto';
import { type EventEmitter, once } from 'node:events';
import { createRequire } from 'node:module';

import type { Client } from '@penstock/testing/standalone';

import { fetched } from '../fetched.ts';
import type { Ask } from './target.ts';

type Socket = EventEmitter & { close(): void };

type ChatEvent =
  | { type: 'response:completion'; data: { type: string; delta: string } }
  | { type: 'chat:outlet'; data: { messages: { content: string }[] } }
  | { type: 'chat:message:error'; data: object };

/**
 * Open WebUI runs native tool calls only in a chat, whose answer it sends over Socket.IO. A
 * temporary chat costs it least, since nothing is saved.
 */
export class TemporaryChats {
  private readonly listeners = new Map<string, (event: ChatEvent) => void>();

  private constructor(
    private readonly client: Client,
    private readonly fields: object,
    private readonly socket: Socket,
  ) {
    socket.on('events', ({ chat_id, data }: { chat_id: string; data: ChatEvent }) =>
      this.listeners.get(chat_id)?.(data),
    );
  }

  static async open(client: Client, fields: object): Promise<TemporaryChats> {
    const load = createRequire(await fetched('socket.io-client'));
    const io = load('socket.io-client') as (url: string, options: object) => Socket;
    const auth = { token: client.token };
    const socket = io(client.url, { path: '/ws/socket.io', transports: ['websocket'], auth });
    await once(socket, 'connect');
    return new TemporaryChats(client, fields, socket);
  }

  /** Gives the answer as the outlet left it. With no `session_id`, no built-in tools are offered. */
  ask: Ask = async (request, onText, signal) => {
    const chat = { chat_id: `temporary:${randomUUID()}`, id: randomUUID() };
    const answer = new Promise<string>((resolve, reject) => {
      signal.addEventListener('abort', () => reject(new Error('No outlet ran.')));
      this.listeners.set(chat.chat_id, ({ type, data }) => {
        if (type === 'chat:message:error') reject(new Error(JSON.stringify(data)));
        else if (type === 'chat:outlet') resolve(data.messages.at(-1)!.content);
        else if (type === 'response:completion' && data.type === 'response.output_text.delta')
          onText(data.delta);
      });
    });
    const asked = this.client.post('/api/chat/completions', {
      ...request,
      ...this.fields,
      ...chat,
    });
    const [text] = await Promise.all([answer, asked]);
    this.listeners.delete(chat.chat_id);
    return text;
  };

  close(): void {
    this.socket.close();
  }
}
