import {
  extractWWWAuthenticateParams,
  type FetchLike,
  isJSONRPCRequest,
  type JSONRPCMessage,
  ProtocolErrorCode,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
  type TransportSendOptions,
} from '@modelcontextprotocol/client';
import type { ServerBinding } from '@penstock/protocol';
import pTimeout from 'p-timeout';

import { failure } from '../errand.ts';
import type { Http } from '../http.ts';
import type { Link, Means, Watcher } from './link.ts';
import { stdioLink } from './stdio.ts';

const LEAVE_MS = 2000;
const CUT = 'The connection ended before the answer came. The call may have had its effect.';

export function linkTo(server: ServerBinding, means: Means, watcher: Watcher): Link {
  if (server.via === 'stdio') return stdioLink(server, means, watcher);
  const options = { fetch: fetchFor(server, means.http, watcher) };
  if (server.via === 'sse') {
    // oxlint-disable-next-line typescript/no-deprecated -- servers still use it
    const transport: Transport = new SSEClientTransport(new URL(server.url), options);
    // The stream is the session: one that was opened again would be a new and uninitialised one.
    transport.onerror = (error) => {
      if (error instanceof SseError)
        watcher.fail(failure(`The event stream ended. ${error.message}`));
    };
    return { transport, canExpire: () => true };
  }
  const transport = new StreamableTransport(new URL(server.url), options);
  return {
    transport,
    canExpire: () => transport.sessionId !== undefined,
    takeLeave: () => pTimeout(transport.terminateSession(), { milliseconds: LEAVE_MS }),
  };
}

/** Adds the credentials, for the server's own origin alone, and tells what a refusal asks for. */
function fetchFor(server: ServerBinding, http: Http, watcher: Watcher): FetchLike {
  const { origin } = new URL(server.url);
  return async (target, init = {}) => {
    const url = new URL(target);
    if (url.origin !== origin) throw failure(`The server pointed to ${url.origin}, another host.`);
    const headers = new Headers(server.headers);
    for (const [name, value] of new Headers(init.headers)) headers.set(name, value);
    const response = await http.fetch(url, { ...init, headers }, (fault) => watcher.fail(fault));
    const { status } = response;
    if (status !== 401 && status !== 403) return response;

    const { scope, resourceMetadataUrl: metadata } = extractWWWAuthenticateParams(response);
    watcher.report({ challenge: { status, scope, resourceMetadataUrl: metadata?.href } });
    return response;
  };
}

/** The SDK would wait for ever for an answer whose stream has ended and cannot be resumed. */
class StreamableTransport extends StreamableHTTPClientTransport {
  override send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!isJSONRPCRequest(message) || options?.onRequestStreamEnd)
      return super.send(message, options);
    const error = { code: ProtocolErrorCode.InternalError, message: CUT };
    // If the answer did come, it was first, and this one is dropped.
    const onRequestStreamEnd = (): void =>
      this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}
