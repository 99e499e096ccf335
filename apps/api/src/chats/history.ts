import { randomUUID } from 'node:crypto';

import { BadRequestException } from '@nestjs/common';
import type { JsonObject } from '@penstock/protocol';
import { z } from 'zod';

export const messageId = z.string().min(1).max(256);
const givenMessage = z.looseObject({ id: messageId.optional(), parentId: messageId.nullish() });

/** A chat as Open WebUI's clients write it. Without `history`, `messages` is its one branch. */
export const chatDocument = z.looseObject({
  title: z.string().max(1000).optional(),
  history: z
    .looseObject({
      currentId: messageId.nullish(),
      messages: z.record(messageId, givenMessage).default({}),
    })
    .optional(),
  messages: z.array(givenMessage).optional(),
});
export type ChatDocument = z.infer<typeof chatDocument>;

export interface SavedMessage {
  id: string;
  parentId: string | null;
  /** `role`, `content`, `statusHistory` and whatever else was saved with it. */
  fields: JsonObject;
  /** The turn that is still writing it. */
  turnId?: string | null;
}

/** A tree of messages: editing a question or asking again starts a branch. */
export interface History {
  messages: SavedMessage[];
  currentId: string | null;
}

export function historyIn({ history, messages: list }: ChatDocument): History | undefined {
  const tree = Object.entries(history?.messages ?? {});
  if (tree.length === 0 && list?.length) return oneBranch(list);
  if (!history) return list && oneBranch(list);

  const known = new Set(tree.map(([id]) => id));
  const messages = tree.map(([id, message]) => ({
    id,
    parentId: known.has(message.parentId!) ? message.parentId! : null,
    fields: ownFields(message),
  }));
  refuseCycles(messages);
  const currentId = known.has(history.currentId!) ? history.currentId : messages.at(-1)?.id;
  return { messages, currentId: currentId ?? null };
}

/** Leaves out what is derived from the tree. */
export function ownFields(message: JsonObject): JsonObject {
  const { id: _, parentId: _parent, childrenIds: _children, turn_id: _turn, ...fields } = message;
  return fields;
}

/** From the first message to the one with this id. */
export function branchTo(id: string | null, messages: SavedMessage[]): SavedMessage[] {
  const unvisited = new Map(messages.map((message) => [message.id, message]));
  const branch: SavedMessage[] = [];
  for (let at = unvisited.get(id!); at; at = unvisited.get(at.parentId!)) {
    unvisited.delete(at.id);
    branch.push(at);
  }
  return branch.toReversed();
}

export function childrenByParent(messages: SavedMessage[]): Map<string | null, string[]> {
  const children = new Map<string | null, string[]>();
  for (const { id, parentId } of messages) {
    if (!children.has(parentId)) children.set(parentId, []);
    children.get(parentId)!.push(id);
  }
  return children;
}

/** The ids of every message that follows from this one, or with null, from the chat's start. */
export function descendantsOf(id: string | null, messages: SavedMessage[]): string[] {
  const children = childrenByParent(messages);
  const found = new Set(children.get(id));
  for (const parent of found) for (const child of children.get(parent) ?? []) found.add(child);
  return [...found];
}

function oneBranch(list: z.infer<typeof givenMessage>[]): History {
  const ids = list.map(({ id }) => id ?? randomUUID());
  if (new Set(ids).size < ids.length) throw new BadRequestException('Two messages share an id.');
  const messages = list.map((message, at) => ({
    id: ids[at]!,
    parentId: ids[at - 1] ?? null,
    fields: ownFields(message),
  }));
  return { messages, currentId: ids.at(-1) ?? null };
}

function refuseCycles(messages: SavedMessage[]): void {
  if (descendantsOf(null, messages).length < messages.length) {
    throw new BadRequestException("The messages' `parentId`s form a cycle.");
  }
}
