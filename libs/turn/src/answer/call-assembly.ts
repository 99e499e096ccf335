import { randomBytes } from 'node:crypto';

import type { JsonObject, ToolCallDelta } from '@penstock/protocol';

import { GrowingObject } from './growing-object.ts';

export interface ToolCall extends JsonObject {
  id: string;
  type: string;
  function: { name: string; arguments: string };
}

/** A custom tool takes free text. Its call is held like a function's, and gets its own form here. */
export function inCallersForm(call: ToolCall): JsonObject {
  if (call.type !== 'custom') return call;
  const { function: called, ...rest } = call;
  return { ...rest, custom: { name: called.name, input: called.arguments } };
}

interface Draft {
  index?: number;
  id?: string;
  name: string;
  arguments: GrowingObject;
  /** Fields of the provider's own, such as a thought signature, which it expects back. */
  extra: JsonObject;
}

/** Joins tool calls from their fragments, whichever of index, id and name those leave out. */
export class CallAssembly {
  private readonly drafts: Draft[] = [];

  /** The offered names tell a name that was cut in two from the name of a second call. */
  constructor(private readonly offered: string[] = []) {}

  add({ index, id, function: fragment, custom, ...extra }: ToolCallDelta): void {
    const called = custom ? { name: custom.name, arguments: custom.input } : fragment;
    const given = called?.arguments ?? '';
    const piece: Draft = {
      index: index ?? undefined,
      id: id || undefined,
      name: called?.name ?? '',
      arguments: new GrowingObject().add(typeof given === 'string' ? given : JSON.stringify(given)),
      extra: Object.fromEntries(Object.entries(extra).filter(([, value]) => value != null)),
    };
    const draft = this.draftFor(piece);
    if (!draft) return void this.drafts.push(piece);

    draft.index ??= piece.index;
    draft.id ??= piece.id;
    if (piece.name !== draft.name) draft.name += piece.name;
    draft.arguments.add(piece.arguments.text);
    draft.extra = { ...draft.extra, ...piece.extra };
  }

  /** In the provider's order, each with an id of its own and arguments that are not empty. */
  finish(): ToolCall[] {
    const ids = new Set<string>();
    const drafts = this.drafts.filter((draft) => draft.name || draft.arguments.text);
    if (drafts.every(({ index }) => index !== undefined))
      drafts.sort((a, b) => a.index! - b.index!);
    return drafts.map((draft) => {
      const id =
        draft.id && !ids.has(draft.id) ? draft.id : `call_${randomBytes(12).toString('hex')}`;
      ids.add(id);
      const { text } = draft.arguments;
      const called = {
        name: draft.name || 'unnamed',
        arguments: draft.extra.type === 'custom' ? text : text.trim() || '{}',
      };
      return { id, type: 'function', ...draft.extra, function: called };
    });
  }

  private draftFor(piece: Draft): Draft | undefined {
    const atIndex = ({ index }: Draft): boolean =>
      piece.index === undefined || index === undefined || index === piece.index;
    const same = piece.id && this.drafts.findLast((one) => one.id === piece.id && atIndex(one));
    if (same) return same;

    const latest =
      this.drafts.findLast(({ index }) => index !== undefined && index === piece.index) ??
      this.drafts.findLast(atIndex);
    if (!latest || (piece.id && latest.id)) return undefined;
    // A provider that numbers no fragment has nothing but the arguments to go on.
    const numbered = piece.index !== undefined;
    return this.startsAnother(piece, latest, numbered) ? undefined : latest;
  }

  private startsAnother(piece: Draft, draft: Draft, numbered: boolean): boolean {
    if (!piece.name || !draft.name) return false;
    if (piece.name === draft.name) {
      return (!numbered || piece.arguments.text !== '') && draft.arguments.isWhole;
    }
    const joined = draft.name + piece.name;
    if (this.offered.some((name) => name.startsWith(joined))) return false;
    return this.offered.includes(draft.name) || draft.arguments.isWhole;
  }
}
