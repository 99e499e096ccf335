import { text } from 'node:stream/consumers';

import { log } from '@penstock/logging';
import { StartupError } from '@penstock/settings';

import type { Sandbox } from './contract.ts';
import { type Lookup, systemLookup } from './egress/names.ts';
import { Enforced } from './enforced.ts';
import { NETWORK, type SandboxSettings } from './settings.ts';
import { Unconfined } from './unconfined.ts';

const ADVICE = `The sandbox needs Linux 5.13 or later with Landlock among its security modules (the \
lsm= boot parameter), libseccomp 2.5 or later, kernel.yama.ptrace_scope below 2, \
and a container profile that allows the seccomp and \
landlock system calls, as containerd's default does. To try plugins that you trust without it, set \
PENSTOCK_SANDBOX=off.`;

/** Succeeds only if it is confined, and if the supervisor can read its calls and answer them. */
const TRIAL = `import os, sys
os.chmod(os.environ["TMPDIR"], 0o700)
try:
    os.listdir("/")
except PermissionError:
    sys.exit()
sys.exit("a trial process was not confined")`;

/** `python` runs the supervisor, and every sandbox can read the installation that it belongs to. */
export async function prepareSandbox(
  settings: SandboxSettings,
  python: string,
  lookup: Lookup = systemLookup,
): Promise<Sandbox> {
  if (settings.PENSTOCK_SANDBOX === 'off') {
    log.warn('PENSTOCK_SANDBOX is off: plugins have all the rights of this process');
    return new Unconfined(Object.fromEntries(NETWORK.map((name) => [name, settings[name]])));
  }
  let sandbox: Enforced | undefined;
  try {
    if (process.platform !== 'linux') throw new Error(`this system is ${process.platform}`);
    sandbox = await Enforced.open(settings, python, lookup);
    await tryOut(sandbox);
    return sandbox;
  } catch (error) {
    await sandbox?.close();
    if (error instanceof StartupError) throw error;
    throw new StartupError(`Plugins cannot be confined: ${(error as Error).message}\n${ADVICE}`);
  }
}

async function tryOut(sandbox: Enforced): Promise<void> {
  const { interpreter, scratch } = sandbox;
  const trial = sandbox.launch({
    command: interpreter,
    args: ['-I', '-S', '-c', TRIAL],
    env: {},
    readable: [],
    dataDir: scratch,
    egress: [],
    limits: { memoryMb: 256, processes: 1, diskMb: 1 },
  });
  for (const unused of [trial.stdout, trial.channel]) unused.resume();
  const [{ code }, complaint] = await Promise.all([trial.exited, text(trial.stderr)]);
  if (code !== 0) throw new Error(complaint.trim() || 'a trial process was killed');
}
