import { randomUUID } from 'node:crypto';
import { copyFile, writeFile } from 'node:fs/promises';
import path from 'node:path';

import { freePort } from '@penstock/local-cluster';
import { shippedPath } from '@penstock/settings';

import { fetchedProgram } from '../fetched.ts';
import { askOpenAi } from '../turn.ts';
import { FILTERS, MODELS, type Plugins } from '../workloads.ts';
import { type Peer, scratchFolder, startPeer } from './peer.ts';
import type { StartTarget } from './target.ts';

const SETTINGS = {
  LITELLM_MODE: 'PRODUCTION',
  LITELLM_LOG: 'ERROR',
  // It would fetch each of these.
  LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: 'True',
  LITELLM_LOCAL_AUTOROUTER_PRESETS: 'True',
  LITELLM_LOCAL_BLOG_POSTS: 'True',
  LITELLM_LOCAL_MODEL_COST_MAP: 'True',
  LITELLM_LOCAL_POLICY_TEMPLATES: 'True',
};

export const startLiteLlm: StartTarget = async (modelUrl) => {
  // Uvicorn parses HTTP in C if it finds httptools.
  const { program, version } = await fetchedProgram('litellm', ['litellm[proxy]', 'httptools']);
  const key = `sk-${randomUUID()}`;
  let peer: Peer | undefined;

  return {
    version,
    get processes() {
      return peer ? [peer.daemon] : [];
    },
    warmUpSeconds: 4,
    skips: ({ plugins, pace }) => plugins === 'tool' || pace === 'streams',
    // Without a database it reads its callbacks only as it starts.
    async prepare(plugins) {
      await peer?.close();
      const [folder, port] = [await scratchFolder(), await freePort()];
      const url = `http://127.0.0.1:${port}`;
      await copyFile(
        shippedPath('bench', 'peers', 'litellm_hooks.py'),
        path.join(folder, 'hooks.py'),
      );
      await writeFile(path.join(folder, 'config.yaml'), configuration(modelUrl, key, plugins));
      peer = await startPeer(folder, {
        name: 'litellm',
        command: program,
        args: [
          '--config=config.yaml',
          '--host=127.0.0.1',
          `--port=${port}`,
          '--keepalive_timeout=600',
        ],
        env: SETTINGS,
        health: `${url}/health/liveliness`,
      });
      return { ask: askOpenAi(`${url}/v1`, { authorization: `Bearer ${key}` }), plugins };
    },
    close: async () => peer?.close(),
  };
};

function configuration(modelUrl: string, key: string, plugins: Plugins): string {
  return JSON.stringify({
    model_list: MODELS.map((name) => ({
      model_name: name,
      litellm_params: { model: `openai/${name}`, api_base: modelUrl, api_key: 'none' },
    })),
    general_settings: { master_key: key, disable_spend_logs: true, disable_error_logs: true },
    litellm_settings: {
      callbacks: plugins === 'plain' ? [] : FILTERS.map((name) => `hooks.${name}`),
    },
  });
}
