import { Fault, faultData, parsedJson } from '@penstock/protocol';
import type { Settings } from '@penstock/settings';
import { errors } from 'undici';

import { reportedError } from '../answers/reported-error.ts';
import type { ResponseHead } from './exchange.ts';

/** The caller gets the provider's own status, unless that would blame the caller's credentials. */
export function refusal(
  { status, headers }: ResponseHead,
  text: string,
  scrub: (text: string) => string,
): Fault {
  if (status === 401 || status === 403) {
    // Providers quote parts of the key here, which scrubbing would not recognise.
    return new Fault('provider_error', `The provider refused the connection's key (${status}).`);
  }
  const retryAfter = faultData.shape.retryAfter.safeParse(headers['retry-after']).data;
  return reportedError(parsedJson(text) ?? `The provider answered ${status}.`, scrub, {
    status: status >= 400 && status <= 599 ? status : undefined,
    retryAfter,
  });
}

/** Names the cause by its code alone: the message would give the provider's address away. */
export function transportFault(error: unknown, settings: Settings): Fault {
  if (error instanceof Fault) return error;
  if (error instanceof errors.HeadersTimeoutError || error instanceof errors.BodyTimeoutError) {
    const seconds = settings.PENSTOCK_PROVIDER_TIMEOUT_SECONDS;
    const message = `The provider was silent for ${seconds} s (PENSTOCK_PROVIDER_TIMEOUT_SECONDS).`;
    return new Fault('timeout', message);
  }
  if (!(error instanceof Error && 'code' in error)) return Fault.from(error);
  const message = `The connection to the provider failed (${String(error.code)}).`;
  return new Fault('provider_error', message);
}
