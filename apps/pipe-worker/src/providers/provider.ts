import type { ChatRequest, Connection, Offering } from '@penstock/protocol';

import type { AnswerReader } from '../answers/answer-reader.ts';

export interface Errand {
  connection: Connection;
  signal: AbortSignal;
}

/** One maker's API, behind OpenAI's chat format. */
export interface Provider {
  models(errand: Errand): Promise<Offering>;
  /** Resolves only if the provider has finished its answer. */
  complete(errand: Errand, body: ChatRequest, answer: AnswerReader): Promise<void>;
  embed(errand: Errand, model: string, input: string[]): Promise<number[][]>;
}
