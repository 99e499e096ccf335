import { log } from '@penstock/logging';
import { readSettings, StartupError, type Settings } from '@penstock/settings';

const SHUTDOWN_DEADLINE_MS = 25_000;

interface Closeable {
  close(): unknown;
}

/** Holds what a command has opened, to close it in the opposite order. */
export class Lifetime {
  private readonly resources: Closeable[] = [];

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

type Command = (settings: Settings, lifetime: Lifetime) => Promise<void>;

/** Runs a command, closes what it has opened, and ends the process. */
export async function runOnce(command: Command): Promise<never> {
  const lifetime = new Lifetime();
  try {
    const settings = readSettings(process.env);
    log.level = settings.PENSTOCK_LOG_LEVEL;
    await command(settings, lifetime);
  } catch (error) {
    console.error(error instanceof StartupError ? error.message : error);
    process.exitCode = 1;
  }
  setTimeout(() => process.exit(1), SHUTDOWN_DEADLINE_MS);
  await lifetime.end();
  return process.exit();
}

/** Starts a command, and ends the process once a signal arrives or start-up fails. */
export function runUntilStopped(start: Command): Promise<never> {
  // The listeners stay, because Ctrl-C arrives twice: from the terminal and again from npm.
  const stopRequested = new Promise((resolve) => {
    process.on('SIGINT', resolve).on('SIGTERM', resolve);
  });
  return runOnce(async (settings, lifetime) => {
    await start(settings, lifetime);
    log.info({ signal: await stopRequested }, 'Stopping');
  });
}
