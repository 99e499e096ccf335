import type { JsonObject } from '@penstock/protocol';
import type { ActionBody } from '@penstock/sdk';

import { asJson } from '../values.ts';
import type { EventCall, Turn } from './turn.ts';

export async function runAction(
  turn: Turn,
  { id, body }: { id: string; body: JsonObject },
  call: EventCall,
): Promise<unknown> {
  const plugin = turn.plugin.as('action');
  const result = await turn.withContext(
    call,
    (context) => plugin.action(body as ActionBody, Object.assign(context, { action: id })),
    call,
  );
  return asJson(result ?? null);
}
