/**
 * Aborts with `signal`, or after `ms`. `AbortSignal.timeout` will not do inside `AbortSignal.any`:
 * Node 20 holds it weakly there, and once it has been collected it never fires.
 */
export function withTimeout(ms: number, signal?: AbortSignal): AbortSignal {
  const deadline = new AbortController();
  const overdue = new DOMException(`No answer within ${ms} ms.`, 'TimeoutError');
  setTimeout(() => deadline.abort(overdue), ms).unref();
  return signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal;
}
