import { randomUUID } from 'node:crypto';

import { freePort } from '@penstock/local-cluster';
import { shippedPath } from '@penstock/settings';
import { type Account, ADMIN, Client, Plugin } from '@penstock/testing/standalone';

import { fetchedProgram } from '../fetched.ts';
import { pluginSource } from '../harness.ts';
import { askOpenAi } from '../turn.ts';
import { FILTERS } from '../workloads.ts';
import { TemporaryChats } from './open-webui-chats.ts';
import { scratchFolder, startPeer } from './peer.ts';
import type { StartTarget } from './target.ts';

const SETTINGS = {
  // No outside calls, and no local models.
  OFFLINE_MODE: 'true',
  HF_HUB_OFFLINE: '1',
  ANONYMIZED_TELEMETRY: 'false',
  ENABLE_VERSION_UPDATE_CHECK: 'false',
  ENABLE_OLLAMA_API: 'false',
  RAG_EMBEDDING_ENGINE: 'openai',
  // No model calls beside the turn's own.
  ENABLE_TITLE_GENERATION: 'false',
  ENABLE_TAGS_GENERATION: 'false',
  ENABLE_FOLLOW_UP_GENERATION: 'false',
  // Its own advice for speed.
  ENV: 'prod',
  GLOBAL_LOG_LEVEL: 'ERROR',
  ENABLE_ORJSON: 'true',
  ENABLE_BASE_MODELS_CACHE: 'true',
  MODELS_CACHE_TTL: '3600',
  ENABLE_COMPRESSION_MIDDLEWARE: 'false',
  UVICORN_WS_PER_MESSAGE_DEFLATE: 'false',
  ENABLE_CHAT_RESPONSE_STREAM_INPLACE_APPEND: 'true',
  CHAT_RESPONSE_STREAM_DELTA_CHUNK_SIZE: '7',
  DATABASE_ENABLE_SQLITE_WAL: 'true',
  DATABASE_USER_ACTIVE_STATUS_UPDATE_INTERVAL: '300',
  THREAD_POOL_SIZE: '2000',
};

export const startOpenWebUi: StartTarget = async (modelUrl) => {
  const overrides = `--overrides=${shippedPath('bench', 'peers', 'open-webui-overrides.txt')}`;
  const { program, version } = await fetchedProgram('open-webui', ['open-webui', overrides]);
  const [folder, port] = [await scratchFolder(), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  const peer = await startPeer(folder, {
    name: 'open-webui',
    command: program,
    args: ['serve', '--host=127.0.0.1', `--port=${port}`],
    env: {
      ...SETTINGS,
      DATA_DIR: folder,
      WEBUI_SECRET_KEY: randomUUID(),
      WEBUI_ADMIN_EMAIL: ADMIN.email,
      WEBUI_ADMIN_PASSWORD: ADMIN.password,
      OPENAI_API_BASE_URL: modelUrl,
      RAG_OPENAI_API_BASE_URL: modelUrl,
      // Unused, but without one it probes the machine's ports for Ollama.
      OLLAMA_BASE_URL: modelUrl,
    },
    health: `${url}/health`,
  });
  const installed: Plugin[] = [];
  let chats: TemporaryChats | undefined;

  return {
    version,
    processes: [peer.daemon],
    warmUpSeconds: 4,
    skips: ({ pace }) => pace === 'streams',
    async prepare(plugins) {
      const account = await new Client([url]).post<Account>('/api/v1/auths/signin', ADMIN);
      const admin = new Client([url], account);
      const install = async (name: string, collection: 'tools' | 'functions'): Promise<void> => {
        const isFilter = collection === 'functions';
        const plugin = new Plugin(admin, collection, name, { active: isFilter, global: isFilter });
        await plugin.install(pluginSource(name));
        installed.push(plugin);
      };
      for (const plugin of installed.splice(0)) await plugin.remove();
      for (const name of plugins === 'plain' ? [] : FILTERS) await install(name, 'functions');
      await admin.get('/api/models?refresh=true');

      if (plugins !== 'tool') {
        const headers = { authorization: `Bearer ${admin.token}` };
        return { ask: askOpenAi(`${url}/api`, headers), plugins, hidesOutlet: true };
      }
      await install('double', 'tools');
      chats ??= await TemporaryChats.open(admin, { tool_ids: ['double'] });
      return { ask: chats.ask, plugins };
    },
    async close() {
      chats?.close();
      await peer.close();
    },
  };
};
