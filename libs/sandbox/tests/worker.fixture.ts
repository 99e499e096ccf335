// A worker in a process of its own, for a test to kill.
import { readSettings } from '@penstock/settings';

import { prepareSandbox } from '../src/index.ts';

const [python = '', source = '', dataDir = ''] = process.argv.slice(2);
const sandbox = await prepareSandbox(readSettings({}), python);
const limits = { memoryMb: 256, processes: 8, diskMb: 8 };
const args = ['-c', source];
sandbox
  .launch({ command: python, args, env: {}, readable: [], dataDir, egress: [], limits })
  .stdout.pipe(process.stdout);
