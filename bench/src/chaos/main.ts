import { Argument, Command } from 'commander';

import { loseReceiver } from './audit-outage.ts';
import { drill, REDUNDANT } from './drill.ts';
import { killInTurn, restartInTurn } from './faults.ts';
import { compareScaling } from './scaling.ts';
import { soak } from './soak.ts';

const drills = {
  faults: () => drill(REDUNDANT, (it) => killInTurn(it, { downMs: 3000, recoveryMs: 10_000 })),
  rolling: () => drill(REDUNDANT, restartInTurn),
  audit: () => drill({ thinkingMs: 0 }, loseReceiver),
  scaling: compareScaling,
  soak: () => drill(REDUNDANT, soak),
  /** For CI, whose machine may be slow: it must recover, but is hardly timed. */
  short: () =>
    drill(REDUNDANT, async (it) => {
      await restartInTurn(it, ['api', 'filter-worker']);
      await killInTurn(it, {
        parts: ['tool-runner', 'nats', 'postgres'],
        downMs: 500,
        recoveryMs: 60_000,
      });
    }),
};

const [name] = new Command('npm run chaos --')
  .description('Breaks a cluster under load, and checks that nothing is lost.')
  .addArgument(new Argument('[drill]').choices(Object.keys(drills)).default('faults'))
  .parse().processedArgs as [keyof typeof drills];

await drills[name]();
process.exit();
