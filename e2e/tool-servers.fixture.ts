import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';

import { callTools, type Client, ON_LOOPBACK, type Penstock, say } from '@penstock/testing';

export const SERVERS = '/api/v1/configs/tool_servers';
export const PACKAGES = path.resolve('node_modules');
export const EVERYTHING = `${PACKAGES}/@modelcontextprotocol/server-everything/dist/index.js`;

export async function startEverything(transport: 'sse' | 'streamableHttp') {
  const child = spawn(process.execPath, ['--import', ON_LOOPBACK, EVERYTHING, transport], {
    env: {},
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const [port] = await once(child, 'message');
  const url = `http://127.0.0.1:${port}/${transport === 'sse' ? 'sse' : 'mcp'}`;
  return { url, stop: () => child.kill() };
}

export function toolServersOf(penstock: Penstock) {
  const lastRequest = () => penstock.model.requests.at(-1)!.body;
  const results = (): string[] =>
    lastRequest().messages.flatMap(({ role, content }) => (role === 'tool' ? content : []));
  /** Replaces the list. Each server is public, unless its `config` says otherwise. */
  const connect = (...servers: Record<string, any>[]) =>
    penstock.admin.post(SERVERS, {
      TOOL_SERVER_CONNECTIONS: servers.map(({ id, ...server }) => ({
        ...server,
        info: { id, ...server.info },
        config: { access_control: null, ...server.config },
      })),
    });
  /** A turn in which the model calls one tool. Gives what the model read. */
  const use = async (user: Client, id: string, name: string, given = {}) => {
    penstock.model.reset();
    penstock.model.script(callTools({ name, arguments: given }), say('Done'));
    await user.chat('Go', { tool_ids: [id] });
    return results()[0]!;
  };
  const offered = (): string[] => lastRequest().tools?.map((tool: any) => tool.function.name) ?? [];
  return { connect, use, offered, results };
}
