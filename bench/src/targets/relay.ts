import { startScriptServer } from '../script-server.ts';
import type { StartTarget } from './target.ts';

export const startRelay: StartTarget = async (modelUrl) => {
  const { daemon, url } = await startScriptServer('relay', modelUrl);
  return {
    processes: [daemon],
    prepare: async () => ({ url, token: 'none', fields: {}, plugins: 'plain' }),
    close: () => daemon.stop(),
  };
};
