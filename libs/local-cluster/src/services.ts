import { Daemon } from './daemon.ts';

export const workerNames = ['filter-worker', 'tool-runner', 'pipe-worker'] as const;
export const serviceNames = ['api', 'jobs', ...workerNames, 'provider-worker'] as const;
export type ServiceName = (typeof serviceNames)[number];

/** Workers run plugins' code, so they are never given these. */
const API_ONLY =
  /^(DATABASE_URL|REDIS_URL|PENSTOCK_((NEW_)?SECRET_KEY|ADMIN_\w+|OIDC_CLIENT_SECRET)|OPENAI_\w+|OTEL_\w+_HEADERS|PG[A-Z]+)$/;

export interface Launch {
  /** The built command line. */
  entry: string;
  env: NodeJS.ProcessEnv;
  nodeFlags?: string[];
}

/** `penstock serve` as a child process: one service, or `all` of them in one process. */
export function serviceDaemon(
  name: ServiceName | 'all',
  { entry, env, nodeFlags = [] }: Launch,
): Daemon {
  const isWorker = name !== 'all' && name !== 'api' && name !== 'jobs';
  const variables = Object.entries(env).filter(([key]) => !(isWorker && API_ONLY.test(key)));
  return new Daemon({
    name,
    command: process.execPath,
    args: [...nodeFlags, entry, 'serve', ...(name === 'all' ? [] : [name])],
    ready: isWorker || name === 'jobs' ? /"msg":"ready"/ : /"msg":"Listening on /,
    options: { env: Object.fromEntries(variables) },
  });
}
