import type { IncomingHttpHeaders } from 'node:http';
import { StringDecoder } from 'node:string_decoder';

import type { Dispatcher } from 'undici';

export interface ResponseHead {
  status: number;
  headers: IncomingHttpHeaders;
}

export interface BodyReader<Result> {
  /** A returned promise pauses the response. */
  read(text: string): Promise<void> | void;
  end(): Result;
}

/** One HTTP request. The body goes straight to its reader: a stream would double the cost. */
export function exchange<Result>(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  signal: AbortSignal,
  readerFor: (head: ResponseHead) => BodyReader<Result>,
): Promise<Result> {
  const decode = utf8Decoder();
  let reader: BodyReader<Result>;
  return new Promise<void>((resolve, reject) => {
    dispatcher.dispatch(request, {
      onRequestStart(controller) {
        const abort = (): void => controller.abort(signal.reason);
        if (signal.aborted) abort();
        else signal.addEventListener('abort', abort, { once: true });
      },
      onResponseStart(_controller, status, headers) {
        reader = readerFor({ status, headers });
      },
      onResponseData(controller, bytes) {
        try {
          const behind = reader.read(decode(bytes));
          if (!behind) return;
          controller.pause();
          void behind.then(() => controller.resume());
        } catch (error) {
          controller.abort(error as Error);
        }
      },
      onResponseEnd: () => resolve(),
      onResponseError: (_controller, error) => reject(error),
    });
  }).then(() => reader.end());
}

/** Decodes text that is cut anywhere, and drops a leading byte order mark. */
function utf8Decoder(): (bytes: Buffer) => string {
  const decoder = new StringDecoder();
  let begun = false;
  return (bytes) => {
    const text = decoder.write(bytes);
    if (begun) return text;
    begun = text !== '';
    return text.replace(/^\uFEFF/, '');
  };
}
