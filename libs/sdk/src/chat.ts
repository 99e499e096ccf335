import type { ChatRequest, Chunk, Message, PluginEvent, Transcript } from '@penstock/protocol';

/** OpenAI's shapes. Fields that Penstock does not know pass through untouched. */
export type { ChatRequest, Chunk, Message, PluginEvent, Transcript };

/** A question for the person in the chat. */
export type Question =
  | { type: 'confirmation'; data: { title: string; message?: string } }
  | { type: 'input'; data: { title: string; message?: string; placeholder?: string } }
  | { type: 'execute'; data: { code: string } };

export interface Model {
  id: string;
  name?: string;
  [field: string]: unknown;
}
