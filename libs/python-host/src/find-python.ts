import { StartupError } from '@penstock/settings';
import { execa } from 'execa';
import semver from 'semver';

const OLDEST = '3.11';
const PROBE = `import os, sys
print("%d.%d.%d" % sys.version_info[:3])
print(os.path.realpath(sys.executable))`;

/** Resolves a command, which may be a version manager's shim, to the interpreter behind it. */
export async function findPython(command: string): Promise<string> {
  const advice = `Install Python ${OLDEST} or later, or name it in PENSTOCK_PYTHON.`;
  const probe = await execa(command, ['-c', PROBE], { reject: false, stdin: 'ignore' });
  const [version, executable] = probe.stdout.split(/\r?\n/);
  if (probe.failed || !version || !executable) {
    const cause = probe.stderr || probe.originalMessage || 'it did not report a version';
    throw new StartupError(`Cannot run "${command}": ${cause}\n${advice}`);
  }
  if (!semver.satisfies(version, `>=${OLDEST}`)) {
    throw new StartupError(`"${command}" is Python ${version}. ${advice}`);
  }
  return executable;
}
