import { type Chunk, textChunk } from '@penstock/protocol';

import type { Audience, Stage } from '../stage.ts';

/** Decides what a streaming caller sees while the turn runs, and remembers what they have seen. */
export class Delivery {
  private readonly audience: Audience;
  private sent = '';
  /** Whether the caller has been left with text that a plugin has since replaced. */
  private outdated = false;

  constructor(private readonly stage: Pick<Stage, 'audience' | 'filters'>) {
    this.audience = stage.audience;
  }

  private get live(): boolean {
    return this.audience.streamed && this.stage.filters.outlets !== 'hold';
  }

  /** Tool calls, finish reasons and usage are left out: they are the conclusion's to tell. */
  chunks(chunks: Chunk[]): Promise<void> | void {
    if (!this.live) return;
    const visible = chunks.filter(trim);
    for (const { choices } of visible) {
      if (choices[0]?.index === 0) this.sent += choices[0].delta.content ?? '';
    }
    return visible.length > 0 ? this.audience.chunks(visible) : undefined;
  }

  /** Sends whatever `text` adds to the end of what has been sent. */
  extend(text: string): Promise<void> | void {
    if (text.startsWith(this.sent)) return this.chunks([textChunk(text.slice(this.sent.length))]);
  }

  /** A stream cannot take text back, so only a caller who reads events hears of it at once. */
  replaced(text: string): Promise<void> | void {
    if (!this.live) return;
    this.outdated = false;
    if (text.startsWith(this.sent)) return this.extend(text);
    this.outdated = !this.audience.takesEvents;
    if (this.outdated) return;
    this.sent = text;
    return this.audience.event({ type: 'replace', data: { content: text } });
  }

  /** What is still to be sent of the final text. */
  remainder(text: string): string {
    if (text.startsWith(this.sent)) return text.slice(this.sent.length);
    return this.outdated ? `\n\n${text}` : '';
  }
}

/** Edits the chunk, which has been read by now. Returns whether anything is left to show. */
function trim(chunk: Chunk): boolean {
  if (chunk.usage) chunk.usage = undefined;
  chunk.choices = chunk.choices.filter((choice) => {
    const { delta } = choice;
    choice.finish_reason = null;
    if (delta.tool_calls) delta.tool_calls = undefined;
    if (delta.role) delta.role = undefined;
    return delta.content || Object.values(delta).some((value) => value != null && value !== '');
  });
  return chunk.choices.length > 0;
}
