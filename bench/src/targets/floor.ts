// What the products are compared with. These run no plugins, so they take plain turns throughout.
import { startScriptServer } from '../script-server.ts';
import { askOpenAi } from '../turn.ts';
import type { StartTarget } from './target.ts';

export const startDirect: StartTarget = async (modelUrl) => ({
  processes: [],
  warmUpSeconds: 1,
  prepare: async () => ({ ask: askOpenAi(modelUrl), plugins: 'plain' }),
  close: async () => {},
});

export const startRelay: StartTarget = async (modelUrl) => {
  const { daemon, url } = await startScriptServer('relay', modelUrl);
  return {
    processes: [daemon],
    warmUpSeconds: 3,
    prepare: async () => ({ ask: askOpenAi(url), plugins: 'plain' }),
    close: () => daemon.stop(),
  };
};
