import { Fault, type Following, unpack } from '@penstock/protocol';
import type { FastifyReply } from 'fastify';

import { describeError } from '../../http/errors.ts';
import type { Caller } from '../../identity/caller.ts';
import type { TurnRegistry } from '../../turns/turn-registry.ts';
import { EventStream } from './event-stream.ts';

const LEFT = new Fault('cancelled', 'The caller closed the connection.');

/** Streams a turn that any replica conducts, from its start. Leaving does not stop it. */
export async function rejoin(
  turns: TurnRegistry,
  turn: string,
  caller: Caller,
  reply: FastifyReply,
): Promise<void> {
  const connection = new AbortController();
  reply.raw.once('close', () => connection.abort(LEFT));
  let stream: EventStream | undefined;
  const onItem = ({ model, chunks }: Following): Promise<void> | void =>
    (stream ??= new EventStream(turn, { model, include_events: true }, reply)).chunks(
      chunks.map(unpack),
    );
  try {
    const error = await turns.follow(turn, caller, { onItem, signal: connection.signal });
    if (error) stream!.fail(error);
    else stream!.end();
  } catch (error) {
    if (!stream) throw error;
    stream.fail(describeError(error));
  }
}
