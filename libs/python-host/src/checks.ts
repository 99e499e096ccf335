import { readSettings, shippedPath } from '@penstock/settings';
import { execa } from 'execa';

import { prepareEnvironment } from './environment.ts';

const CONFIG = 'libs/python-host/pyproject.toml';
const TYPED = [
  'libs/python-host/python',
  'libs/sandbox/python/penstock_sandbox',
  'examples',
  'apps/cli/templates',
];

/** Runs the locked ruff or mypy over the project's Python, and says whether it passed. */
export async function runCheck(name: string): Promise<boolean> {
  const settings = readSettings(process.env);
  const checks = await prepareEnvironment(settings, 'checks');
  const base = await prepareEnvironment(settings, 'base');
  const ruff = (...args: string[]): string[] => ['ruff', ...args, '--config', CONFIG, '.'];
  const commands = new Map([
    ['lint', [ruff('check'), ruff('format', '--check')]],
    ['format', [ruff('check', '--fix-only'), ruff('format')]],
    [
      'typecheck',
      [
        ['mypy', '--config-file', CONFIG, '--python-executable', base.program('python'), ...TYPED],
        ['mypy', '--config-file', CONFIG, '--no-incremental', 'libs/plugin-testing/python'],
      ],
    ],
  ]).get(name);
  if (!commands) throw new Error(`Unknown check "${name}". Choose lint, format or typecheck.`);

  const python = execa({ cwd: shippedPath(), stdio: 'inherit', reject: false });
  for (const command of commands) {
    const { failed } = await python(checks.program('python'), ['-m', ...command]);
    if (failed) return false;
  }
  return true;
}
