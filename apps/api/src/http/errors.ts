import { STATUS_CODES } from 'node:http';

import { HttpException } from '@nestjs/common';
import { failedWith, isOutage, isUnstorableText } from '@penstock/db';
import { log } from '@penstock/logging';
import { Fault, type FaultCode } from '@penstock/protocol';

export interface ErrorDescription {
  status: number;
  headers: Record<string, string>;
  /** Open WebUI's clients read `detail`, and OpenAI's read `error`. */
  body: { detail: string; error: { message: string; type: string; code: string } };
}

export const UNSTORABLE_TEXT = 'Text cannot contain a NUL character or half of a surrogate pair.';

const FAULT_STATUS: Record<FaultCode, number> = {
  invalid_request: 400,
  invalid_valves: 400,
  invalid_arguments: 400,
  model_not_found: 400,
  plugin_error: 400,
  forbidden: 403,
  limit_exceeded: 413,
  overloaded: 429,
  cancelled: 499,
  internal: 500,
  worker_lost: 502,
  plugin_crashed: 502,
  build_failed: 502,
  provider_error: 502,
  no_worker: 503,
  audit_unavailable: 503,
  timeout: 504,
};

const OPENAI_TYPES: Record<number, string> = {
  401: 'authentication_error',
  403: 'permission_error',
  429: 'rate_limit_error',
};

/** What a caller is told of an error. The unexpected is logged here, and they learn nothing of it. */
export function describeError(error: unknown): ErrorDescription {
  if (error instanceof HttpException) return describeStatus(error.getStatus(), error.message);
  if (isFastifyRefusal(error)) return describeStatus(error.statusCode, error.message);

  const fault = Fault.from(error);
  if (fault.code === 'internal') return describeUnexpected(fault.cause ?? fault);

  const { code, message, status = FAULT_STATUS[code], providerCode, retryAfter } = fault.data;
  const headers = retryAfter === undefined ? undefined : { 'retry-after': retryAfter };
  return describe(status, providerCode ?? code, message, headers);
}

function describeUnexpected(cause: unknown): ErrorDescription {
  if (isUnstorableText(cause)) return describe(400, 'invalid_request', UNSTORABLE_TEXT);
  if (failedWith(cause, 'long_list')) {
    return describe(413, 'limit_exceeded', 'A request may name at most 32,000 things at once.');
  }
  if (isOutage(cause)) {
    log.warn({ reason: String(cause) }, 'The database is unavailable');
    return describe(503, 'database_unavailable', 'The database is unavailable.');
  }
  log.error({ err: cause }, 'Internal error');
  return describe(500, 'internal', 'Internal error.');
}

function describeStatus(status: number, message: string): ErrorDescription {
  const code = (STATUS_CODES[status] ?? 'error').toLowerCase().replaceAll(' ', '_');
  return describe(status, code, message, status === 401 ? { 'www-authenticate': 'Bearer' } : {});
}

function describe(
  status: number,
  code: string,
  message: string,
  headers: Record<string, string> = {},
): ErrorDescription {
  const type = OPENAI_TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'server_error');
  return { status, headers, body: { detail: message, error: { message, type, code } } };
}

function isFastifyRefusal(error: unknown): error is Error & { statusCode: number } {
  if (!(error instanceof Error && 'code' in error && 'statusCode' in error)) return false;
  return String(error.code).startsWith('FST_') && Number(error.statusCode) < 500;
}
