/* oxlint-disable typescript/explicit-function-return-type -- as in tests */
import { randomUUID } from 'node:crypto';

import type { ServerBinding, ServerReport } from '@penstock/protocol';
import type { Sandbox } from '@penstock/sandbox';
import { readSettings } from '@penstock/settings';
import type { Loose } from '@penstock/testing/standalone';
import { afterAll } from 'vitest';

import { ToolServers } from '../src/index.ts';

// Local servers run end to end, so nothing here needs a sandbox.
const servers = await ToolServers.start(
  readSettings({ PENSTOCK_MAX_OUTPUT_MB: '2' }),
  {} as Sandbox,
);
afterAll(() => servers.close());

interface CallOptions {
  as?: Partial<ServerBinding>;
  turn?: string;
  signal?: AbortSignal;
  ask?: (question: Loose) => unknown;
}

/** Lists a server's tools, and gives a way to call them. */
export async function connect(
  fields: Partial<Omit<ServerBinding, 'policy'>> & { policy?: object },
) {
  const limits = { timeout_seconds: 30, concurrency: 8, pool: 'default', memory_mb: 1, egress: [] };
  const server: ServerBinding = {
    installation: randomUUID(),
    revision: '1',
    user: null,
    via: 'openapi',
    url: 'http://127.0.0.1',
    path: 'openapi.json',
    headers: {},
    command: '',
    args: [],
    env: {},
    secrets: [],
    ...fields,
    policy: limits,
  };
  const reports: ServerReport[] = [];
  const callerOf = ({ signal = new AbortController().signal, ask }: CallOptions) => ({
    signal,
    report: (report: ServerReport) => void reports.push(report),
    ask: async (question: unknown) => (await ask?.(question)) ?? false,
  });
  const { tools, problems } = await servers.list(server, callerOf({}));
  const tool = (name: string) => tools.find((one) => one.name === name)!;
  const parts = (name: string, given = {}, options: CallOptions = {}) => {
    const bound = {
      ...server,
      user: 'ann',
      policy: { ...limits, ...fields.policy },
      ...options.as,
    };
    const call = {
      server: bound,
      turn: options.turn ?? 'a turn',
      tool: tool(name),
      arguments: given,
    };
    return servers.call(call, callerOf(options));
  };
  const call = async (...args: Parameters<typeof parts>) =>
    (await parts(...args)).map((part) => ('text' in part ? part.text : part.mediaType)).join('\n');
  return { names: tools.map(({ name }) => name), tools, problems, reports, tool, parts, call };
}

export const specOf = (paths: object, rest: object = {}) =>
  JSON.stringify({ openapi: '3.0.3', info: { title: 'A', version: '1' }, paths, ...rest });
