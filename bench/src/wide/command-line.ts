import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';

import { MODEL } from '@penstock/testing/standalone';
import { execa } from 'execa';

import { ENTRY } from '../harness.ts';
import { type Action, type Case, echoTools, prose } from './case.ts';

export const commandLine: Case = {
  usual: 20,
  unit: 'tools, or KB',
  async setUp(penstock, size) {
    const { admin, dataDir } = penstock;
    const file = path.join(dataDir, 'echoes.py');
    await writeFile(file, echoTools(size));
    await penstock.installTool(echoTools(size), { id: 'echoes' });
    const env = { PENSTOCK_URL: admin.url, PENSTOCK_TOKEN: admin.token };
    const command =
      (args: string[], expected: string, input = ''): Action =>
      async () => {
        const { stdout } = await execa(process.execPath, [ENTRY, ...args], { env, input });
        assert(stdout.includes(expected), stdout);
      };
    const question = prose(1000 * size).trim();
    return {
      '--help': command(['--help'], 'Usage'),
      chat: command(['chat', '--model', MODEL], question, question),
      'plugin list': command(['plugin', 'list'], 'echoes'),
      'plugin check': command(['plugin', 'check', file], 'echoes'),
      'plugin run': command(['plugin', 'run', file, 'echo_0', '--args', '{"text":"Hi"}'], 'Hi'),
      'audit tail': command(['audit', 'tail'], 'success'),
    };
  },
};
