import { Fault } from '@penstock/protocol';

import type { ModelDirectory } from '../../models/index.ts';
import { Snapshot } from '../../snapshots/snapshots.ts';
import { namedTools } from '../../turns/running/toolbox.ts';
import type { TurnServices } from '../../turns/running/turn.ts';
import { ModelCall, ToolCall } from '../inner-calls.ts';
import type { Invocation, Operations } from './invocation.ts';

/** What a plugin can run in its turn: the caller's models, and the turn's tools. */
export function callOperations(
  services: TurnServices,
  directory: ModelDirectory,
): Operations<'models.' | 'tools.'> {
  return {
    'models.list': async (_, { caller, actor }) =>
      (await directory.list(caller, actor)).map(({ entry }) => entry),

    'models.complete': (request, invocation) => new ModelCall(request, invocation, services).run(),

    'tools.list': async ({ tool_ids: ids }, invocation) => {
      // No commit checks the epoch here, so the rows are read afresh.
      const plans = await services.planner.plansFor(
        invocation.capability.scope.http,
        new Snapshot(-1),
      );
      const found = await Promise.all(
        [...new Set(ids)].map((id) => plans.tool(ofThisTurn(id, invocation))),
      );
      const sources = found.filter((source) => source !== undefined);
      return Object.fromEntries(
        [...namedTools(sources, [])].map(([name, { source, method, spec }]) => [
          name,
          { tool_id: source.id, method, spec },
        ]),
      );
    },

    'tools.call': async ({ tool_id: id, name, arguments: given }, invocation) => {
      const use = { name, arguments: JSON.stringify(given) };
      return new ToolCall(ofThisTurn(id, invocation), use, invocation, services).run();
    },
  };
}

function ofThisTurn(id: string, { capability }: Invocation): string {
  if (capability.scope.toolIds.includes(id)) return id;
  throw new Fault('forbidden', `The tool "${id}" is not one of this turn's \`tool_ids\`.`);
}
