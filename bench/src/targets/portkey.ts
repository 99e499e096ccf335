import { readFile } from 'node:fs/promises';
import path from 'node:path';

import { freePort } from '@penstock/local-cluster';
import { ON_LOOPBACK } from '@penstock/testing/standalone';

import { fetched } from '../fetched.ts';
import { askOpenAi } from '../turn.ts';
import { scratchFolder, startPeer } from './peer.ts';
import type { StartTarget } from './target.ts';

const PACKAGE = '@portkey-ai/gateway';
/** With later releases of these, it answers every streamed request with status 500. */
const SERVER = ['@hono/node-server@1.13.8', '@hono/node-ws@1.2.0'];

export const startPortkey: StartTarget = async (modelUrl) => {
  const installed = path.join(await fetched(PACKAGE, ...SERVER), PACKAGE);
  const manifest = await readFile(path.join(installed, 'package.json'), 'utf8');
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const { daemon, close } = await startPeer(await scratchFolder(), {
    name: 'portkey',
    command: process.execPath,
    args: [
      `--import=${ON_LOOPBACK}`,
      path.join(installed, 'build', 'start-server.js'),
      '--headless',
    ],
    env: { NODE_ENV: 'production', LOOPBACK_PORT: String(port) },
    health: url,
  });
  const headers = {
    authorization: 'Bearer none',
    'x-portkey-provider': 'openai',
    'x-portkey-custom-host': modelUrl,
  };
  return {
    version: (JSON.parse(manifest) as { version: string }).version,
    processes: [daemon],
    warmUpSeconds: 10,
    skips: ({ plugins }) => plugins !== 'plain',
    prepare: async (plugins) => ({ ask: askOpenAi(`${url}/v1`, headers), plugins }),
    close,
  };
};
