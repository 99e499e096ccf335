import type { FaultCode, Frame, Method, Methods } from '@penstock/protocol';
import type { z } from 'zod';

/**
 * How long a frame may wait, to travel with others. Order is always kept.
 * - `prompt`: not at all.
 * - `unhurried`: for the next batch, but only while traffic is heavy.
 * - `lazy`: for the next batch, unless none has left lately.
 * - `idle`: for several batches.
 */
export type Pace = 'prompt' | 'unhurried' | 'lazy' | 'idle';

/** Takes one session's frames to the other side, in order. */
export interface Carrier {
  /** Whose failure it is when the other side breaks the contract. */
  readonly blame: FaultCode;
  /** Returns the frame's encoded length. */
  send(frame: Frame, pace: Pace): number;
}

export type ParamsOf<M extends Method> = z.output<M['params']>;
export type ItemOf<M extends Method> = M extends { item: z.ZodType } ? z.output<M['item']> : never;
export type ResultOf<M extends Method> = M extends { result: z.ZodType }
  ? z.output<M['result']>
  : void;

export type CallName<M extends Methods> = string &
  { [Name in keyof M]: M[Name] extends { result: z.ZodType } ? Name : never }[keyof M];
export type NoteName<M extends Methods> = Exclude<keyof M & string, CallName<M>>;

/** The part of `AbortSignal` that a call needs. Making a real one costs as much as the call. */
export interface Cancellation {
  readonly aborted: boolean;
  readonly reason: unknown;
  addEventListener(type: 'abort', listener: () => void): void;
  removeEventListener(type: 'abort', listener: () => void): void;
}

export interface CallOptions<Item> {
  /** Asks the other side to stop. The call still settles only once it has. */
  signal?: Cancellation;
  /** Items come one at a time, and the sender is held back while a returned promise is pending. */
  onItem?(item: Item): Promise<void> | void;
}

/** A call, as the side that serves it sees it. */
export interface Served<Item = never> {
  readonly signal: AbortSignal;
  /** Returns a promise when the caller is behind: await it before producing more. */
  send(item: Item, pace?: Pace): Promise<void> | void;
}

export type Handlers<M extends Methods> = {
  [Name in keyof M]: (
    params: ParamsOf<M[Name]>,
    call: Served<ItemOf<M[Name]>>,
  ) => ResultOf<M[Name]> | Promise<ResultOf<M[Name]>>;
};
