import type { z } from 'zod';

import type { ChatRequest, Chunk, Model, Transcript } from './chat.ts';
import type { Context, PipeExtras } from './context.ts';

type Awaitable<Value> = Value | Promise<Value>;

/** What every kind of plugin may declare. These decide the types in its context. */
export interface Declarations<
  Valves = unknown,
  UserValves = unknown,
  State = object,
  TurnState = unknown,
> {
  /** Settings that an administrator makes: a `z.object`. */
  valves?: z.ZodType<Valves>;
  /** Settings that each user makes: a `z.object`. */
  userValves?: z.ZodType<UserValves>;
  /** Called once for each user. Module-level variables, in contrast, are shared by all users. */
  state?: () => State;
  /** Called once for each turn. */
  turnState?: () => TurnState;
  /** A URL, or a `data:` URL. */
  icon?: string;
}

export interface Tool<Input = unknown, Ctx = Context> {
  /** Tells the model when to use it. */
  description: string;
  /** A `z.object`. The model sees its JSON Schema, and `run` gets only what it accepts. */
  input?: z.ZodType<Input>;
  /** The model reads a string as it is, and anything else as JSON. */
  run(input: Input, context: Ctx): unknown;
}

/** A hook may edit its argument in place, or return a new one. One that throws stops the turn. */
export interface Filter<Ctx = Context> {
  /** Lets a user switch the filter off for a chat. */
  toggle?: boolean;
  /** Says that the filter deals with attached files itself. */
  fileHandler?: boolean;
  /** Once, on the caller's request. */
  inlet?(body: ChatRequest, context: Ctx): Awaitable<ChatRequest | void>;
  /** Before each call to the model, so it also sees tools' results. */
  request?(body: ChatRequest, context: Ctx): Awaitable<ChatRequest | void>;
  /** On each chunk; the last has a `finish_reason`. Null drops it, and a list replaces it. */
  stream?(chunk: Chunk, context: Ctx): Awaitable<Chunk | Chunk[] | null | void>;
  /** Once, with the answer as the last message. The answer is held back until it has run. */
  outlet?(body: Transcript, context: Ctx): Awaitable<Transcript | void>;
}

/** Text, or an object that is a chunk, a completion or `{ error }`. */
export type Piece = string | Record<string, unknown>;
export type Answer = Piece | Response | Iterable<Piece> | AsyncIterable<Piece> | void;

export interface Pipe<Ctx = Context> {
  /** Makes it a manifold, whose models are `<plugin>.<id>`. It is called outside any turn. */
  models?: Model[] | ((context: Ctx) => Awaitable<Model[]>);
  /** Any answer serves both streamed and whole requests. */
  pipe(body: ChatRequest, context: Ctx & PipeExtras): Awaitable<Answer>;
}

/** The chat up to the message whose button was pressed. */
export interface ActionBody extends Transcript {
  /** That message's id, and its text. */
  id: string;
  content: string;
}

export interface Action<Ctx = Context> {
  /** Several buttons in place of one. The context's `action` tells which was pressed. */
  actions?: { id: string; name?: string; icon?: string }[];
  /** Messages that it returns are saved in the chat. */
  action(body: ActionBody, context: Ctx & { readonly action: string }): unknown;
}

/** A plugin file's default export. */
export type Plugin = Declarations &
  (
    | { type: 'tool'; tools: Record<string, Tool>; citation?: boolean }
    | ({ type: 'filter' } & Filter)
    | ({ type: 'pipe' } & Pipe)
    | ({ type: 'action' } & Action)
  );

/** Gives the model functions to call. */
export function defineTools<V, U, S extends object, T, Inputs>(
  plugin: Declarations<V, U, S, T> & {
    tools: { [Name in keyof Inputs]: Tool<Inputs[Name], Context<V, U, S, T>> };
    /** False keeps results from being cited, for tools that emit their own citations. */
    citation?: boolean;
  },
): Plugin {
  return { ...plugin, type: 'tool' } as Plugin;
}

/** Edits or refuses requests and answers. */
export function defineFilter<V, U, S extends object, T>(
  plugin: Declarations<V, U, S, T> & Filter<Context<V, U, S, T>>,
): Plugin {
  return { ...plugin, type: 'filter' };
}

/** Appears as a model, or as several. */
export function definePipe<V, U, S extends object, T>(
  plugin: Declarations<V, U, S, T> & Pipe<Context<V, U, S, T>>,
): Plugin {
  return { ...plugin, type: 'pipe' } as Plugin;
}

/** Puts a button under each answer. */
export function defineAction<V, U, S extends object, T>(
  plugin: Declarations<V, U, S, T> & Action<Context<V, U, S, T>>,
): Plugin {
  return { ...plugin, type: 'action' };
}
