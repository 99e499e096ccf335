import { readFile } from 'node:fs/promises';

import { shippedPath } from '@penstock/settings';
import { Penstock, type Topology } from '@penstock/testing/standalone';

import type { Plugins } from '../workloads.ts';
import type { Target } from './target.ts';

export async function startPenstock(topology: Topology, modelUrl: string): Promise<Target> {
  const penstock = new Penstock({
    topology,
    entry: shippedPath('dist', 'cli', 'main.js'),
    settings: { OPENAI_API_BASE_URL: modelUrl },
    durable: true,
  });
  await penstock.open();
  const { admin, deployment } = penstock;
  let removePlugins = penstock.beginScope();

  return {
    processes: [...deployment.services.values(), ...deployment.servers.values()],
    async prepare(plugins) {
      await removePlugins();
      removePlugins = penstock.beginScope();
      const fields = await install(penstock, plugins);
      return { url: `${admin.url}/v1`, token: admin.token, fields, plugins };
    },
    close: () => penstock.close(),
  };
}

/** Gives the request fields that put the plugins to use. */
async function install(penstock: Penstock, plugins: Plugins): Promise<object> {
  if (plugins === 'plain') return {};
  await penstock.installFilter(await source('mask'));
  await penstock.installFilter(await source('shout'));
  await penstock.installFilter(await source('sign'), { policy: { outlet: 'after' } });
  if (plugins === 'filtered') return {};
  const tool = await penstock.installTool(await source('double'));
  return { tool_ids: [tool.id] };
}

function source(name: string): Promise<string> {
  return readFile(shippedPath('bench', 'plugins', `${name}.py`), 'utf8');
}
