import type { Chunk, ChunkChoice, JsonObject, Message } from '@penstock/protocol';

import { CallAssembly, type ToolCall } from './call-assembly.ts';
import { append } from './merge.ts';

const CALLS = new Set(['tool_calls']);
const KNOWN_IN_CHOICE = new Set(['index', 'delta', 'finish_reason']);
const KNOWN_IN_CHUNK = new Set([
  'id',
  'object',
  'created',
  'model',
  'choices',
  'usage',
  '__proto__',
]);

/** One of a reply's alternatives. Unless the request sets `n`, there is only one. */
export class Choice {
  readonly message: Message = { role: 'assistant', content: null };
  /** Such as `logprobs`. */
  readonly fields: JsonObject = {};
  finishReason?: string;
  private assembly?: CallAssembly;
  private assembled?: ToolCall[];

  constructor(private readonly toolNames: string[]) {}

  get wasCutOff(): boolean {
    return this.finishReason === 'length' || this.finishReason === 'content_filter';
  }

  /** To be read once the reply is over. */
  get calls(): ToolCall[] {
    return (this.assembled ??= this.assembly?.finish() ?? []);
  }

  add(choice: ChunkChoice): void {
    const { delta, finish_reason: reason } = choice;
    append(this.message, delta, CALLS);
    append(this.fields, choice, KNOWN_IN_CHOICE);
    for (const fragment of delta.tool_calls ?? []) {
      (this.assembly ??= new CallAssembly(this.toolNames)).add(fragment);
    }
    if (reason) this.finishReason = reason;
  }
}

/** What one call of the model said. */
export class Reply {
  readonly choices = new Map<number, Choice>();
  /** The provider's own fields, such as `system_fingerprint`. */
  readonly fields: JsonObject = {};
  usage?: JsonObject;

  constructor(private readonly toolNames: string[] = []) {}

  get main(): Choice {
    return this.choice(0);
  }

  choice(index: number): Choice {
    if (!this.choices.has(index)) this.choices.set(index, new Choice(this.toolNames));
    return this.choices.get(index)!;
  }

  add(chunk: Chunk): void {
    const { choices, usage } = chunk;
    for (const choice of choices) this.choice(choice.index).add(choice);
    for (const key in chunk) if (!KNOWN_IN_CHUNK.has(key)) this.fields[key] = chunk[key];
    // Where several chunks report usage, each gives the total so far.
    if (usage) this.usage = usage;
  }
}
