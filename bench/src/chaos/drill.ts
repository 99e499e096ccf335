import { type DeploymentOptions, OtlpReceiver, type Penstock } from '@penstock/testing/standalone';

import { openPenstock } from '../harness.ts';
import { Siem } from './siem.ts';
import { Traffic } from './traffic.ts';

export interface Drill {
  penstock: Penstock;
  traffic: Traffic;
  siem: Siem;
}

type Layout = Pick<DeploymentOptions, 'replicas' | 'extraWorkers' | 'natsNodes'> & {
  /** How long the model pauses in each answer. */
  thinkingMs: number;
};

export const REDUNDANT: Layout = {
  replicas: 2,
  extraWorkers: ['filter-worker', 'tool-runner', 'pipe-worker'],
  natsNodes: 3,
  thinkingMs: 300,
};

const LOG_LINES_ON_FAILURE = 60;

/** Whatever `run` does to a cluster, every turn and the audit must be sound afterwards. */
export async function drill(
  { thinkingMs, ...layout }: Layout,
  run: (drill: Drill) => Promise<void>,
): Promise<void> {
  const siem = new Siem(await OtlpReceiver.start());
  const { settings } = siem.receiver;
  const penstock = await openPenstock({ topology: 'cluster', ...layout, settings });
  try {
    const traffic = await Traffic.prepare(penstock, thinkingMs);
    await run({ penstock, traffic, siem });
    console.log(await traffic.check());
    console.log(await siem.check(penstock));
  } catch (error) {
    console.error(penstock.deployment.output.slice(-LOG_LINES_ON_FAILURE).join('\n'));
    throw error;
  } finally {
    await penstock.close();
  }
}
