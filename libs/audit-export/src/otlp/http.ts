import { promisify } from 'node:util';
import { gzip } from 'node:zlib';

import { outboundDispatcher, type OutboundSettings } from '@penstock/outbound';
import { withTimeout } from '@penstock/rpc';
import { type Dispatcher, request } from 'undici';

import type { Receipt, Transport } from './receipt.ts';
import type { OtlpSettings } from './settings.ts';

const RETRYABLE = new Set([429, 502, 503, 504]);
const compress = promisify(gzip);

export async function httpTransport(
  otlp: OtlpSettings,
  network: OutboundSettings,
): Promise<Transport> {
  const { CERTIFICATE: ca, CLIENT_KEY: key, CLIENT_CERTIFICATE: cert } = otlp;
  const dispatcher = await outboundDispatcher(network, { tls: { ca, key, cert } });
  const zipped = otlp.COMPRESSION === 'gzip';
  const headers = {
    ...otlp.headers,
    'content-type': otlp.PROTOCOL === 'http/json' ? 'application/json' : 'application/x-protobuf',
    'content-encoding': zipped ? 'gzip' : undefined,
  };

  return {
    async send(encoded, stopping) {
      const signal = withTimeout(otlp.TIMEOUT, stopping);
      const body = zipped ? await compress(encoded) : encoded;
      try {
        const response = await request(otlp.ENDPOINT, {
          method: 'POST',
          headers,
          body,
          signal,
          dispatcher,
        });
        // A proxy's sign-in page is no acknowledgement.
        const isPage = String(response.headers['content-type']).includes('html');
        if (response.statusCode < 300 && !isPage) return await response.body.bytes();
        await response.body.dump();
        return receiptOf(response);
      } catch (error) {
        return { kind: 'retry', reason: String(error) };
      }
    },
    close: () => dispatcher.destroy(),
  };
}

function receiptOf({ statusCode, headers }: Dispatcher.ResponseData): Receipt {
  const reason = `The receiver answered ${statusCode}.`;
  if (RETRYABLE.has(statusCode))
    return { kind: 'retry', reason, afterMs: delayIn(headers['retry-after']) };
  if (statusCode === 413) return { kind: 'too_large', reason };
  return { kind: statusCode === 400 ? 'rejected' : 'refused', reason };
}

/** `Retry-After` is a number of seconds, or a date. */
function delayIn(header: unknown): number | undefined {
  const text = String(header);
  const ms = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return ms > 0 ? ms : undefined;
}
