import { z } from 'zod';

import { faultData } from './fault.ts';

const callId = z.number();

/** One step of a session. Either side may call; each numbers its own calls. */
export const frame = z.union([
  z.tuple([z.literal('item'), callId, z.unknown()]),
  z.tuple([z.literal('call'), callId, z.string(), z.unknown()]),
  /** Every call ends in one `done` or one `fail`, and only once its work has stopped. */
  z.tuple([z.literal('done'), callId, z.unknown()]),
  z.tuple([z.literal('note'), z.string(), z.unknown()]),
  /** Ends the session from either side, and cancels all its calls. Nothing answers it. */
  z.tuple([z.literal('close')]),
  z.tuple([z.literal('fail'), callId, faultData]),
  z.tuple([z.literal('cancel'), callId]),
  /** Back-pressure: after 256 KB of items the sender sends `wait`, and pauses until `more`. */
  z.tuple([z.enum(['wait', 'more']), callId]),
]);
export type Frame = z.infer<typeof frame>;
