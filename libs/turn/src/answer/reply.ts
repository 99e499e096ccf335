import type { Chunk, ChunkChoice, JsonObject, Message } from '@penstock/protocol';

import { CallAssembly, type ToolCall } from '../tools/call-assembly.ts';
import { append } from './merge.ts';

/** One of a reply's alternatives. Unless the request sets `n`, there is only one. */
export class Choice {
  readonly message: Message = { role: 'assistant', content: null };
  /** Such as `logprobs`. */
  readonly fields: JsonObject = {};
  finishReason?: string;
  private assembly?: CallAssembly;
  private assembled?: ToolCall[];

  constructor(private readonly toolNames: string[]) {}

  /** To be read once the reply is over. */
  get calls(): ToolCall[] {
    return (this.assembled ??= this.assembly?.finish() ?? []);
  }

  add({ index: _, delta, finish_reason: reason, ...fields }: ChunkChoice): void {
    const { tool_calls: fragments, ...said } = delta;
    append(this.message, said);
    append(this.fields, fields);
    for (const fragment of fragments ?? []) {
      (this.assembly ??= new CallAssembly(this.toolNames)).add(fragment);
    }
    if (reason) this.finishReason = reason;
  }
}

/** What one call of the model said. */
export class Reply {
  readonly choices = new Map<number, Choice>();
  /** The provider's own fields, such as `system_fingerprint`. */
  fields: JsonObject = {};
  usage?: JsonObject;

  constructor(private readonly toolNames: string[] = []) {}

  get main(): Choice {
    return this.choice(0);
  }

  choice(index: number): Choice {
    if (!this.choices.has(index)) this.choices.set(index, new Choice(this.toolNames));
    return this.choices.get(index)!;
  }

  add({ choices, usage, ...fields }: Chunk): void {
    for (const choice of choices) this.choice(choice.index).add(choice);
    this.fields = { ...this.fields, ...fields };
    // Where several chunks report usage, each gives the total so far.
    if (usage) this.usage = usage;
  }
}
