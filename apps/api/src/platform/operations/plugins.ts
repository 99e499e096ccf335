import { Fault } from '@penstock/protocol';

import type { PluginCatalogue } from '../../plugins/index.ts';
import { mayOnPlugin } from '../../plugins/plugin-access.ts';
import { recordOf } from '../../plugins/plugin-views.ts';
import type { Operations } from './invocation.ts';

export function pluginOperations(catalogue: PluginCatalogue): Operations<'plugins.'> {
  return {
    'plugins.list': async ({ kind }, { caller }) => {
      const user = { ...caller, role: 'user' as const };
      const plugins = await catalogue.all(kind);
      return plugins
        .filter((one) => mayOnPlugin(user, 'read', one))
        .map((one) => recordOf(one, user));
    },

    'plugins.valves': async ({ kind, id, scope }, { caller, plugin }) => {
      if (kind !== plugin.kind || id !== plugin.id) {
        throw new Fault('forbidden', 'A plugin can read only its own valves.');
      }
      const stored = scope === 'valves' ? plugin.valves : catalogue.userValves(plugin, caller.id);
      return (await stored).value;
    },
  };
}
