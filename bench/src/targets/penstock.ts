import type { Penstock, Topology } from '@penstock/testing/standalone';

import { openPenstock, pluginSource } from '../harness.ts';
import { askOpenAi } from '../turn.ts';
import type { Plugins } from '../workloads.ts';
import type { Target } from './target.ts';

export async function startPenstock(topology: Topology, modelUrl: string): Promise<Target> {
  const penstock = await openPenstock({ topology, settings: { OPENAI_API_BASE_URL: modelUrl } });
  const { admin, deployment } = penstock;
  let removePlugins = penstock.beginScope();

  return {
    processes: [...deployment.services.values(), ...deployment.servers.values()],
    warmUpSeconds: 10,
    async prepare(plugins) {
      await removePlugins();
      removePlugins = penstock.beginScope();
      const fields = await install(penstock, plugins);
      const headers = { authorization: `Bearer ${admin.token}` };
      return { ask: askOpenAi(`${admin.url}/v1`, headers, fields), plugins };
    },
    close: () => penstock.close(),
  };
}

/** Gives the request fields that put the plugins to use. */
async function install(penstock: Penstock, plugins: Plugins): Promise<object> {
  if (plugins === 'plain') return {};
  await penstock.installFilter(pluginSource('mask'));
  await penstock.installFilter(pluginSource('shout'));
  await penstock.installFilter(pluginSource('sign'), { policy: { outlet: 'after' } });
  if (plugins === 'filtered') return {};
  const tool = await penstock.installTool(pluginSource('double'));
  return { tool_ids: [tool.id] };
}
