import { type Identity, natsConfiguration } from '@penstock/bus';
import { serviceNames } from '@penstock/local-cluster';
import { DEFAULT_POOL, poolName } from '@penstock/protocol';
import { program } from 'commander';
import { z } from 'zod';

const serviceInPool = z.tuple([z.enum(serviceNames), poolName]);

/** Each password is a variable of the NATS server's environment, so the result holds no secret. */
export function natsConfig(others: string[]): string {
  const usual = serviceNames.map((role) => ({ role, pool: DEFAULT_POOL }));
  return natsConfiguration(
    [...usual, ...others.map(identityOf)],
    (user) => `$PENSTOCK_NATS_${user.toUpperCase().replace(/\W/g, '_')}`,
  );
}

function identityOf(text: string): Identity {
  const { data } = serviceInPool.safeParse(text.split('.'));
  if (!data) return program.error(`"${text}" is not a service and a pool, as in pipe-worker.gpu.`);
  return { role: data[0], pool: data[1] };
}
