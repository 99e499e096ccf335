import { log } from '@penstock/logging';
import { readSettings, StartupError, type Settings } from '@penstock/settings';

/** Beyond the grace period. */
const CLOSING_SECONDS = 15;

/** A reader such as `head` may leave early. That is no fault, and must not cut a change short. */
const readerLeft = new Promise<void>((resolve) => {
  for (const output of [process.stdout, process.stderr]) {
    output.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') throw error;
      resolve();
    });
  }
});

interface Closeable {
  close(): unknown;
}

/** Holds what a command has opened, to close it in the opposite order. */
export class Lifetime {
  /** Between the end of start-up and the first signal. */
  isServing = false;
  private readonly resources: Closeable[] = [];

  /** `stopRequested` is for a start that may wait a long time. */
  constructor(readonly stopRequested: Promise<unknown> = new Promise(() => {})) {}

  own<Resource extends Closeable>(resource: Resource): Resource {
    this.resources.unshift(resource);
    return resource;
  }

  async end(): Promise<void> {
    for (const resource of this.resources) {
      try {
        await resource.close();
      } catch (error) {
        log.error({ err: error }, 'Could not shut down cleanly');
        process.exitCode = 1;
      }
    }
  }
}

type Command<Result> = (settings: Settings, lifetime: Lifetime) => Promise<Result>;

/** Starts a command, and ends the process once a signal arrives or start-up fails. */
export function runUntilStopped(start: Command<void>): Promise<never> {
  const stopRequested = signalled();
  return exitAfter(async (settings, lifetime) => {
    log.level = settings.PENSTOCK_LOG_LEVEL;
    await start(settings, lifetime);
    lifetime.isServing = true;
    log.info({ signal: await stopRequested }, 'Stopping');
    lifetime.isServing = false;
    return true;
  }, new Lifetime(stopRequested));
}

/**
 * Runs a command that says whether it succeeded. Standard output is its own, so nothing is logged.
 * One that follows has no end but being stopped, so that is its success.
 */
export function runOnce(command: Command<boolean>, { follow = false } = {}): Promise<never> {
  log.level = 'silent';
  const stopped = (follow ? Promise.race([signalled(), readerLeft]) : signalled()).then(
    () => follow,
  );
  return exitAfter((settings, lifetime) => Promise.race([command(settings, lifetime), stopped]));
}

/** The listeners stay, because Ctrl-C arrives twice: from the terminal and again from npm. */
function signalled(): Promise<string> {
  return new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
}

async function exitAfter(command: Command<boolean>, lifetime = new Lifetime()): Promise<never> {
  let graceSeconds = 0;
  try {
    const settings = readSettings(process.env);
    graceSeconds = settings.PENSTOCK_SHUTDOWN_GRACE_SECONDS;
    if (!(await command(settings, lifetime))) process.exitCode = 1;
  } catch (error) {
    console.error(error instanceof StartupError ? error.message : error);
    process.exitCode = 1;
  }
  const deadline = setTimeout(() => process.exit(1), (graceSeconds + CLOSING_SECONDS) * 1000);
  await lifetime.end();
  clearTimeout(deadline);
  // Exiting would cut off what a slow reader, such as a pager, has yet to take.
  await new Promise((resolve) => process.stdout.write('', resolve));
  return process.exit();
}
