import { Fault } from '@penstock/protocol';
import { nameTools } from '@penstock/turn';

import { may } from '../../access/index.ts';
import type { TurnServices } from '../../chat/running/turn.ts';
import type { ModelDirectory } from '../../models/index.ts';
import type { PluginCatalogue } from '../../plugins/index.ts';
import { ModelCall, ToolCall } from '../inner-calls.ts';
import type { Invocation, Operations } from './invocation.ts';

/** What a plugin can run in its turn: the caller's models, and the turn's tools. */
export function callOperations(
  services: TurnServices,
  directory: ModelDirectory,
  catalogue: PluginCatalogue,
): Operations<'models.' | 'tools.'> {
  return {
    'models.list': async (_, { caller, actor }) =>
      (await directory.list(caller, actor)).map(({ entry }) => entry),

    'models.complete': (request, invocation) => new ModelCall(request, invocation, services).run(),

    'tools.list': async ({ tool_ids: ids }, invocation) => {
      const found = await Promise.all(
        [...new Set(ids)].map((id) => catalogue.find('tool', ofThisTurn(id, invocation))),
      );
      const methods = found
        .filter((tool) => tool?.isActive && may(invocation.caller, 'read', tool))
        .flatMap((tool) => tool!.description.tools.map((spec) => ({ owner: tool!.id, ...spec })));
      return Object.fromEntries(
        nameTools(methods, []).map((name, position) => {
          const { owner, ...spec } = methods[position]!;
          return [name, { tool_id: owner, method: spec.name, spec: { ...spec, name } }];
        }),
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
