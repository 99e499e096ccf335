import { outputTooLarge } from '@penstock/plugin-runtime';
import type { Fault } from '@penstock/protocol';
import { MEGABYTE, type Settings } from '@penstock/settings';
import { type Dispatcher, fetch } from 'undici';

import { failure } from './errand.ts';

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** Requests that go only where they are sent, with answers of a bounded size. */
export class Http {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly settings: Pick<Settings, 'PENSTOCK_MAX_OUTPUT_MB'>,
  ) {}

  /** The one redirect that it follows adds or drops a final slash. Any other is a failure. */
  async fetch(url: URL, init: RequestInit, onOverflow?: (fault: Fault) => void): Promise<Response> {
    let response = await this.send(url, init);
    const moved = locationOf(response, url);
    const isRepeatable = response.status >= 307 || (init.method ?? 'GET') === 'GET';
    if (moved && isRepeatable && slashless(moved) === slashless(url)) {
      await response.body?.cancel();
      response = await this.send(moved, init);
    }
    const elsewhere = locationOf(response, url);
    if (!elsewhere) return this.bounded(response, onOverflow);
    await response.body?.cancel();
    const place = elsewhere.origin + elsewhere.pathname;
    throw failure(`HTTP ${response.status}: a redirect to ${place}, which is not followed.`);
  }

  /** Node's own `fetch` cannot take the dispatcher of a newer undici. The types are the same. */
  private async send(url: URL, init: RequestInit): Promise<Response> {
    const options = { ...init, dispatcher: this.dispatcher, redirect: 'manual' };
    return (await fetch(url, options as Parameters<typeof fetch>[1])) as Response;
  }

  /** In a stream of events, the limit is each event's. */
  private bounded(response: Response, onOverflow?: (fault: Fault) => void): Response {
    if (!response.body) return response;
    const isStream = onOverflow && /^text\/event-stream/i.test(contentTypeOf(response));
    let bytes = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, next) => {
        bytes += chunk.length;
        if (bytes > this.settings.PENSTOCK_MAX_OUTPUT_MB * MEGABYTE) {
          const fault = outputTooLarge("A server's answer", this.settings);
          onOverflow?.(fault);
          throw fault;
        }
        if (isStream && /\n\r?\n/.test(Buffer.from(chunk).toString('latin1'))) bytes = 0;
        next.enqueue(chunk);
      },
    });
    const { status, statusText, headers } = response;
    return new Response(response.body.pipeThrough(counter), {
      status,
      statusText,
      headers: [...headers],
    });
  }
}

export function contentTypeOf(response: Response): string {
  return response.headers.get('content-type') ?? '';
}

function locationOf({ status, headers }: Response, from: URL): URL | null {
  const location = REDIRECTS.has(status) && headers.get('location');
  return location ? URL.parse(location, from.href) : null;
}

function slashless({ origin, pathname, searchParams }: URL): string {
  return `${origin}${pathname.replace(/\/$/, '')}?${searchParams.toString()}`;
}
