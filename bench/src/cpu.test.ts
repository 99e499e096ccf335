import { spawn } from 'node:child_process';
import { once } from 'node:events';

import { expect, onTestFinished, test } from 'vitest';

import { cpuTimes } from './cpu.ts';

const BURN = `node -e 'while (process.cpuUsage().user < 3e5); console.log(); process.stdin.resume()'`;

test.runIf(process.platform === 'linux')(
  'counts a child while it runs and after it exits',
  async () => {
    const shell = spawn('sh', ['-c', `${BURN}; echo; sleep 60 & wait`], { detached: true });
    onTestFinished(() => void process.kill(-shell.pid!));
    const times = () => cpuTimes([{ name: 'shell', pid: shell.pid }]);

    await once(shell.stdout, 'data');
    expect(times().get('shell')).toBeLessThan(100);
    expect(Math.max(...times().values())).toBeGreaterThanOrEqual(280);

    shell.stdin.end();
    await once(shell.stdout, 'data');
    expect(times().get('shell')).toBeGreaterThanOrEqual(280);
  },
);
