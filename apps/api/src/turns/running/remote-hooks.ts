import type { HookName, JsonObject, TurnContext } from '@penstock/protocol';

import type { RemoteFilter } from '../../pipelines/remote-filters.ts';
import type { Sessions } from './sessions.ts';

/** What a Pipelines server is told of the user. */
export function pipelineUser({ user: { id, email, name, role } }: TurnContext): JsonObject {
  return { id, email, name, role };
}

/** Runs one hook on a Pipelines server. An inlet can read the turn's metadata, but not edit it. */
export async function runRemoteHook(
  { plugin, remote }: RemoteFilter,
  hook: HookName,
  input: JsonObject,
  sessions: Sessions,
): Promise<JsonObject> {
  const { pool, ...policy } = plugin.policy;
  const { connection, id, isModel } = remote;
  const isInlet = hook === 'inlet';
  // The server finds a manifold's hooks by the request's model, and knows no preset or prefix.
  const model = isModel ? id : input.model;
  const body = { ...input, model, ...(isInlet && { metadata: sessions.context.metadata }) };
  const user = pipelineUser(sessions.context);
  const output = await sessions.withProvider(pool, (session) =>
    session.call('filter', { connection, id, policy, body, user, hook: isInlet ? hook : 'outlet' }),
  );
  const { metadata: _, ...edited } = output;
  return {
    ...edited,
    ...(input.metadata !== undefined && { metadata: input.metadata }),
    model: output.model === model ? input.model : output.model,
  };
}
