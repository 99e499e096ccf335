import OpenAI from 'openai';

import type { Loose } from './loose.ts';
import { MODEL } from './model/scripted-model.ts';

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

/** A whole answer, alike whether or not it was streamed. */
export interface Answer {
  /** The turn's id. */
  id: string;
  text: string;
  finishReason: string | undefined;
  events: { type: string; data: Loose }[];
  /** Every chunk of a stream, or the one completion. */
  parts: Loose[];
}

type Text = { content?: string | null };

interface Part {
  id: string;
  event?: Answer['events'][number];
  choices: { message?: Text; delta?: Text; finish_reason: string | null }[];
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
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const isJson = response.headers.get('content-type')?.includes('json');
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
    const messages = typeof prompt === 'string' ? [{ role: 'user', content: prompt }] : prompt;
    const body = { model: MODEL, messages, ...fields } as OpenAI.ChatCompletionCreateParams;
    const result = await this.openai.chat.completions.create(body, options);

    const parts: Part[] = [];
    if ('choices' in result) parts.push(result);
    else for await (const chunk of result) parts.push(chunk);

    const choices = parts.flatMap((part) => part.choices.slice(0, 1));
    return {
      id: parts[0]?.id ?? '',
      text: choices.map(({ message, delta }) => (message ?? delta)?.content ?? '').join(''),
      finishReason: choices.findLast((choice) => choice.finish_reason)?.finish_reason ?? undefined,
      events: parts.flatMap((part) => part.event ?? []),
      parts,
    };
  }

  private async succeed<Body>(method: string, path: string, sent?: unknown): Promise<Body> {
    const response = await this.request(method, path, sent);
    if (response.status < 300) return response.body as Body;
    throw new Error(`${method} ${path} gave ${response.status}: ${JSON.stringify(response.body)}`);
  }
}
