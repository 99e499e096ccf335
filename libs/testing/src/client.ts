import OpenAI from 'openai';

import type { Loose } from './loose.ts';
import { MODEL } from './model/scripted-model.ts';
import { type Answer, Turn } from './turn.ts';

export interface Account {
  id: string;
  email: string;
  password: string;
  token: string;
}

export interface JsonResponse {
  status: number;
  headers: Headers;
  body: Loose;
}

/** One user's connection to one API replica. */
export class Client implements Account {
  readonly id: string;
  readonly email: string;
  readonly password: string;
  readonly token: string;
  readonly url: string;
  readonly openai: OpenAI;

  constructor(
    private readonly replicaUrls: string[],
    { id = '', email = '', password = '', token = '' }: Partial<Account> = {},
    replica = 0,
  ) {
    const url = replicaUrls[replica];
    if (!url) throw new Error(`There is no replica ${replica}: pass { replicas: 2 }.`);
    this.url = url;
    this.id = id;
    this.email = email;
    this.password = password;
    this.token = token;
    this.openai = new OpenAI({ baseURL: `${url}/v1`, apiKey: token || 'none', maxRetries: 0 });
  }

  /** The same user on another replica, counted from 0. */
  on(replica: number): Client {
    return new Client(this.replicaUrls, this, replica);
  }

  /** A string body is sent as it is, so that it can be malformed. */
  async request(
    method: string,
    path: string,
    body?: unknown,
    headers: Record<string, string> = {},
  ): Promise<JsonResponse> {
    const response = await fetch(this.url + path, {
      method,
      headers: {
        ...(this.token && { authorization: `Bearer ${this.token}` }),
        ...(body !== undefined &&
          !(body instanceof FormData) && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: typeof body === 'string' || body instanceof FormData ? body : JSON.stringify(body),
    });
    const isJson = response.headers.get('content-type')?.split(';')[0] === 'application/json';
    const { status, headers: received } = response;
    return { status, headers: received, body: await (isJson ? response.json() : response.text()) };
  }

  get<Body = Loose>(path: string): Promise<Body> {
    return this.succeed('GET', path);
  }

  post<Body = Loose>(path: string, body?: unknown): Promise<Body> {
    return this.succeed('POST', path, body);
  }

  delete<Body = Loose>(path: string, body?: unknown): Promise<Body> {
    return this.succeed('DELETE', path, body);
  }

  /** Asks the scripted model, unless `fields` names another. Throws what `openai` throws. */
  async chat(
    prompt: string | object[],
    fields: object = {},
    options?: OpenAI.RequestOptions,
  ): Promise<Answer> {
    const turn = this.begin(prompt, { stream: undefined, ...fields }, options);
    const error: unknown = await turn.ended;
    if (error) throw error;
    const { id, text, finishReason, events, parts } = turn;
    return { id, text, finishReason, events, parts };
  }

  /** Starts a turn, streamed unless `fields` says otherwise, to be watched while it runs. */
  begin(prompt: string | object[], fields: object = {}, options?: OpenAI.RequestOptions): Turn {
    const messages = typeof prompt === 'string' ? [{ role: 'user', content: prompt }] : prompt;
    const body = { model: MODEL, messages, stream: true, ...fields };
    return new Turn((signal) =>
      this.openai.chat.completions.create(body as OpenAI.ChatCompletionCreateParams, {
        signal,
        ...options,
      }),
    );
  }

  stream(method: 'get' | 'post', path: string, body?: object): Turn {
    return new Turn((signal) =>
      this.openai[method](this.url + path, { body, signal, stream: true }),
    );
  }

  async newChat(chat: object = {}): Promise<string> {
    return (await this.post<{ id: string }>('/api/v1/chats/new', { chat })).id;
  }

  /** The last message of the branch that a reload would show. */
  async answerIn(chatId: string): Promise<Loose> {
    const { chat } = await this.get<{ chat: { messages: object[] } }>(`/api/v1/chats/${chatId}`);
    return chat.messages.at(-1);
  }

  async upload(name: string, content: string | Uint8Array, query = ''): Promise<JsonResponse> {
    const form = new FormData();
    form.set('file', new Blob([content]), name);
    return this.request('POST', `/api/v1/files/${query}`, form);
  }

  private async succeed<Body>(method: string, path: string, sent?: unknown): Promise<Body> {
    const response = await this.request(method, path, sent);
    if (response.status < 300) return response.body as Body;
    throw new Error(`${method} ${path} gave ${response.status}: ${JSON.stringify(response.body)}`);
  }
}
