import { z } from 'zod';

export const faultCode = z.enum([
  /** Nobody took the work, so it has not started. */
  'no_worker',
  /** The plugin's concurrency and queue are full, so the work has not started. */
  'overloaded',
  /** The other side vanished; the work may have had an effect. */
  'worker_lost',
  'cancelled',
  'timeout',
  /** The plugin's code raised an exception, or returned something unusable. */
  'plugin_error',
  'plugin_crashed',
  /** A plugin's requirements could not be resolved or installed. */
  'build_failed',
  'invalid_arguments',
  /** Valves fail their own validation, or required ones are not set. */
  'invalid_valves',
  'provider_error',
  'limit_exceeded',
  'invalid_request',
  'model_not_found',
  'forbidden',
  'audit_unavailable',
  'internal',
]);
export type FaultCode = z.infer<typeof faultCode>;

export const faultData = z.object({
  code: faultCode,
  message: z.string(),
  /** The exception's class, and the line of the plugin's source that raised it. */
  exception: z.string().optional(),
  line: z.int().optional(),
  /** For the plugin's author only; never sent to a caller. */
  traceback: z.string().optional(),
  /** What a provider or a plugin asks the caller to see. */
  status: z.int().min(400).max(599).optional(),
  retryAfter: z
    .string()
    .regex(/^[\w ,:]+$/)
    .optional(),
  providerCode: z.string().optional(),
  /** The same call to the same provider may succeed in a moment. */
  transient: z.boolean().optional(),
});
export type FaultData = z.infer<typeof faultData>;

/** An expected failure. It crosses process boundaries as its `data`. */
export class Fault extends Error {
  readonly data: FaultData;

  constructor(code: FaultCode, message: string, details: Partial<FaultData> = {}) {
    super(message);
    this.data = { ...details, code, message };
  }

  get code(): FaultCode {
    return this.data.code;
  }

  static of(data: FaultData): Fault {
    return new Fault(data.code, data.message, data);
  }

  /** Anything unexpected is a bug of ours, whose details are for the log and not for callers. */
  static from(error: unknown): Fault {
    if (error instanceof Fault) return error;
    return Object.assign(new Fault('internal', 'Internal error.'), { cause: error });
  }
}
