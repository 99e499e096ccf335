import { type ChatRequest, type Chunk, Fault, type JsonObject } from '@penstock/protocol';

import { offeredNames } from '../request/model-request.ts';
import type { Limits } from '../stage.ts';
import { conclude } from './conclusion.ts';
import { Reply } from './reply.ts';

/** One call of a model, outside a turn's own rounds, gathered into a completion. */
export class WholeReply {
  private readonly reply: Reply;
  private size = 0;

  constructor(
    request: ChatRequest,
    private readonly limits: Limits,
  ) {
    this.reply = new Reply(offeredNames(request));
  }

  add(chunks: Chunk[]): void {
    const megabytes = this.limits.PENSTOCK_MAX_REQUEST_MB;
    for (const chunk of chunks) {
      this.size += JSON.stringify(chunk.choices).length;
      this.reply.add(chunk);
    }
    if (this.size <= megabytes * 2 ** 20) return;
    throw new Fault(
      'limit_exceeded',
      `The reply is over ${megabytes} MB (PENSTOCK_MAX_REQUEST_MB).`,
    );
  }

  completion(): JsonObject {
    const { content } = this.reply.main.message;
    const text = typeof content === 'string' ? content : '';
    const outcome = { replies: [this.reply], text, unsent: '', held: false, forCaller: () => true };
    return conclude(outcome).completion();
  }
}
