import type { Work } from '../live/conversation.ts';
import type { Chat, Message } from '../queries.ts';

/** A chat's messages, with those of the turn in progress. */
export class Tree {
  /** From the first message to the one that is shown last. */
  readonly branch: Message[];
  private readonly messages: Map<string | null, Message>;
  private readonly children = new Map<string | null, string[]>();

  constructor({ messages, currentId }: Chat['chat']['history'], work?: Work) {
    this.messages = new Map(Object.entries(messages));
    for (const message of [work?.question, work?.answer]) {
      if (message && !this.messages.has(message.id)) this.messages.set(message.id, message);
    }
    for (const { id, parentId } of this.messages.values()) {
      this.children.set(parentId, [...this.childrenOf(parentId), id]);
    }
    const last = work?.question ? work.answer.id : currentId;
    const path = walk(last, (id) => this.get(id)?.parentId);
    this.branch = path.flatMap((id) => this.get(id) ?? []).toReversed();
  }

  get(id: string | null): Message | undefined {
    return this.messages.get(id);
  }

  childrenOf(id: string | null): string[] {
    return this.children.get(id) ?? [];
  }

  /** The end of the latest branch that goes through this message. */
  leafBelow(id: string): string {
    return walk(id, (parent) => this.childrenOf(parent).at(-1)).at(-1)!;
  }
}

/** It ends even if a plugin has linked messages in a circle. */
function walk(start: string | null, next: (id: string) => string | null | undefined): string[] {
  const visited = new Set<string>();
  for (let id: ReturnType<typeof next> = start; id && !visited.has(id); id = next(id))
    visited.add(id);
  return [...visited];
}
