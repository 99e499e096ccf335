import { outboundDispatcher } from '@penstock/outbound';
import { parsedJson } from '@penstock/protocol';
import { readSettings, StartupError } from '@penstock/settings';
import { type Dispatcher, FormData, request } from 'undici';

import { printable } from './output.ts';

export class Refusal extends StartupError {
  constructor(
    readonly status: number,
    reason: string,
  ) {
    super(printable(reason));
  }
}

/** A running Penstock, over its HTTP API. */
export class Server {
  readonly url: string;
  // A save waits for its build, which can take many minutes.
  private readonly dispatcher = outboundDispatcher(readSettings(process.env), {
    headersTimeout: 0,
  });

  constructor(
    url: string,
    private readonly token?: string,
    private readonly product = 'Penstock',
  ) {
    if (!/^https?:\/\/./i.test(url)) throw new StartupError(`${url} is not an http or https URL.`);
    this.url = url.replace(/\/+$/, '');
  }

  get<Answer>(path: string): Promise<Answer> {
    return this.json('GET', path);
  }

  post<Answer>(path: string, body?: object): Promise<Answer> {
    return this.json('POST', path, body);
  }

  delete(path: string): Promise<unknown> {
    return this.json('DELETE', path);
  }

  /** Throws the server's reason for anything but success. */
  async send(
    method: string,
    path: string,
    body?: object,
  ): Promise<Dispatcher.ResponseData['body']> {
    const response = await request(this.url + path, {
      method,
      dispatcher: await this.dispatcher,
      headers: {
        authorization: this.token && `Bearer ${this.token}`,
        'content-type': body instanceof FormData ? undefined : 'application/json',
      },
      body: body instanceof FormData ? body : JSON.stringify(body),
    }).catch((cause: unknown) => {
      const { message, code } = cause as NodeJS.ErrnoException;
      throw new StartupError(`Cannot reach ${this.url}: ${message || code}`);
    });
    if (response.statusCode < 300) return response.body;
    const { detail } = (parsedJson(await response.body.text()) ?? {}) as { detail?: unknown };
    const reason =
      typeof detail === 'string' ? detail : `${this.url} answered ${response.statusCode}.`;
    throw new Refusal(response.statusCode, reason);
  }

  private async json<Answer>(method: string, path: string, body?: object): Promise<Answer> {
    const answer = parsedJson(await (await this.send(method, path, body)).text());
    if (answer === undefined)
      throw new StartupError(`${this.url} does not answer as ${this.product} does.`);
    return answer as Answer;
  }
}
