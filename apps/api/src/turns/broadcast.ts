import type { Chunk, Following, PluginEvent } from '@penstock/protocol';
import type { Served } from '@penstock/rpc';

import type { ErrorDescription } from '../http/errors.ts';

type Follower = Pick<Served<Following>, 'send' | 'signal'>;

/** All that a turn has sent, for whoever joins it, however late. A slow follower delays nobody. */
export class Broadcast {
  private sent: Chunk[] = [];
  private readonly followers = new Set<Follower>();
  private readonly ended: Promise<ErrorDescription | null>;
  private resolve!: (error: ErrorDescription | null) => void;

  constructor(private readonly model: string) {
    this.ended = new Promise((resolve) => (this.resolve = resolve));
  }

  publish(chunks: Chunk[]): void {
    for (const { choices, usage, event } of chunks) this.remember({ choices, usage, event });
    for (const follower of this.followers) void follower.send({ model: this.model, chunks });
  }

  end(error: ErrorDescription | null): void {
    this.resolve(error);
  }

  /** Resolves at the end, to the error if there was one. */
  follow(follower: Follower, isOpen: (call: string) => boolean): Promise<ErrorDescription | null> {
    const chunks = this.sent.filter(({ event }) => {
      const call = (event as PluginEvent | undefined)?.call_id;
      return typeof call === 'string' ? isOpen(call) : !isPassing(event);
    });
    void follower.send({ model: this.model, chunks });
    this.followers.add(follower);
    follower.signal.addEventListener('abort', () => this.followers.delete(follower));
    return this.ended;
  }

  /** Joins runs of plain text, and forgets text that has been replaced. */
  private remember(chunk: Chunk): void {
    if (isReplacement(chunk))
      this.sent = this.sent.filter((one) => !isReplacement(one) && !isPlainText(one));
    const last = this.sent.at(-1);
    if (last && isPlainText(last) && isPlainText(chunk)) {
      last.choices[0]!.delta.content += chunk.choices[0]!.delta.content!;
    } else {
      const choices = chunk.choices.map((choice) => ({ ...choice, delta: { ...choice.delta } }));
      this.sent.push({ ...chunk, choices });
    }
  }
}

/** A script that has run must not run again in a page that rejoins. */
function isPassing(event: unknown): boolean {
  return (event as PluginEvent | undefined)?.type === 'execute';
}

function isReplacement({ event }: Chunk): boolean {
  return (event as PluginEvent | undefined)?.type === 'replace';
}

function isPlainText({ choices: [choice, other], usage }: Chunk): boolean {
  if (!choice || other || usage || choice.index !== 0 || choice.finish_reason) return false;
  const { content, ...rest } = choice.delta;
  return typeof content === 'string' && Object.values(rest).every((value) => value == null);
}
