import type { BuildStep, ConfinedInstaller } from '@penstock/installer';
import {
  formatLock,
  formatRequirement,
  parseLock,
  type Pin,
  type Requirement,
} from '@penstock/requirements';

import { type BaseEnvironment, beyond } from './base-environment.ts';

const COMPILE_OPTIONS = ['--generate-hashes', '--no-header', '--no-annotate'];

/**
 * Pins a whole environment: the base set, and the requirements on top of it. The base set's
 * versions are kept wherever they can be. Null when nothing needs to be added or changed.
 */
export async function resolve(
  uv: ConfinedInstaller,
  base: BaseEnvironment,
  requirements: Requirement[],
  step: BuildStep,
): Promise<string | null> {
  const compile = async (wanted: Requirement[]): Promise<Pin[]> => {
    // The lock is taken from what uv prints: a build script could turn the file into a link.
    const output = await uv.run({
      ...step,
      failure: 'The requirements cannot be resolved.',
      args: ['pip', 'compile', 'requirements.in', '-o', 'lock.txt', ...COMPILE_OPTIONS],
      // uv prefers the versions that it finds in its output file.
      files: {
        'requirements.in': wanted.map(formatRequirement).join('\n'),
        'lock.txt': formatLock(base.pins),
      },
    });
    return parseLock(output);
  };

  step.report(`Resolving ${requirements.map(formatRequirement).join(', ')}`);
  const added = beyond(base, await compile(requirements));
  if (added.length === 0) return null;
  const changed = added.filter(({ name }) => base.pins.some((pin) => pin.name === name));
  if (changed.length === 0) return formatLock([...base.pins, ...added]);

  // The plugin host, and whatever the plugin imports undeclared, must still work with these.
  step.report(`Fitting the base set to ${changed.map(formatRequirement).join(', ')}`);
  return formatLock(await compile([...requirements, ...base.requirements]));
}
