import { type Connection, Fault, faultData, parsedJson } from '@penstock/protocol';
import { scrubber } from '@penstock/secrets';
import { errors } from 'undici';

import { reportedError } from '../answers/reported-error.ts';
import type { ResponseHead } from './exchange.ts';

/** How long a server may be silent, and where that is set. */
export interface Patience {
  seconds: number;
  setting: string;
}

/** The caller gets the provider's own status, unless that would blame the caller's credentials. */
export function refusal(head: ResponseHead, text: string, scrub: (text: string) => string): Fault {
  const { status } = head;
  if (status === 401 || status === 403) {
    // Providers quote parts of the key here, which scrubbing would not recognise.
    return new Fault('provider_error', `The provider refused the connection's key (${status}).`);
  }
  return reportedError(parsedJson(text) ?? `The provider answered ${status}.`, scrub, {
    status: status >= 400 && status <= 599 ? status : undefined,
    retryAfter: retryAfterOf(head),
    transient: status === 408 || status === 429 || status >= 500 || undefined,
  });
}

export function retryAfterOf({ headers }: ResponseHead): string | undefined {
  return faultData.shape.retryAfter.safeParse(headers['retry-after']).data;
}

/** Names the cause by its code alone: the message would give the provider's address away. */
export function transportFault(error: unknown, patience: Patience): Fault {
  if (error instanceof Fault) return error;
  if (error instanceof TypeError && error.cause) return transportFault(error.cause, patience);
  if (error instanceof errors.HeadersTimeoutError || error instanceof errors.BodyTimeoutError) {
    const { seconds, setting } = patience;
    return new Fault('timeout', `The provider was silent for ${seconds} s (${setting}).`);
  }
  if (!(error instanceof Error && 'code' in error)) return Fault.from(error);
  const message = `The connection to the provider failed (${String(error.code)}).`;
  return new Fault('provider_error', message, { transient: true });
}

/** Made only when there is an error to report. */
export function scrubberOf({ key }: Connection, others: string[] = []): (text: string) => string {
  return (text) => scrubber([key, ...others])(text);
}
