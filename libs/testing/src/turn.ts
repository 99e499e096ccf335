import type { Loose } from './loose.ts';

type Text = { content?: string | null };

export interface TurnEvent {
  type: string;
  data: Loose;
  call_id?: string;
}

interface Part {
  id: string;
  event?: TurnEvent;
  choices: { message?: Text; delta?: Text; finish_reason: string | null }[];
}

/** An answer, alike whether or not it was streamed. */
export interface Answer {
  /** The turn's id. */
  id: string;
  text: string;
  finishReason: string | undefined;
  events: TurnEvent[];
  /** Every chunk of a stream, or the one completion. */
  parts: Loose[];
}

/** A turn as its caller sees it, filling in as the answer arrives. */
export class Turn implements Answer {
  id = '';
  text = '';
  finishReason: string | undefined;
  readonly events: TurnEvent[] = [];
  readonly parts: Loose[] = [];
  /** Resolves at the end, to what `openai` threw if it did. */
  readonly ended: Promise<Loose>;
  private readonly connection = new AbortController();

  constructor(request: (signal: AbortSignal) => Promise<Part | AsyncIterable<Part>>) {
    this.ended = this.receive(request(this.connection.signal)).catch((error: unknown) => error);
  }

  /** Closes the connection, as a caller who has lost interest would. */
  hangUp(): void {
    this.connection.abort();
  }

  private async receive(response: Promise<Part | AsyncIterable<Part>>): Promise<void> {
    const result = await response;
    if ('choices' in result) this.add(result);
    else for await (const chunk of result) this.add(chunk);
  }

  private add(part: Part): void {
    const [choice] = part.choices;
    this.id ||= part.id;
    this.text += (choice?.message ?? choice?.delta)?.content ?? '';
    this.finishReason = choice?.finish_reason ?? this.finishReason;
    if (part.event) this.events.push(part.event);
    this.parts.push(part);
  }
}
