import type { Bus } from '@penstock/bus';
import { type Database, endBuild, updateOpenBuild } from '@penstock/db';
import { buildService, DEFAULT_POOL, Fault } from '@penstock/protocol';
import { canonicalLock, hashOfLock } from '@penstock/requirements';

const REPORT_MS = 1000;
const MAX_LOG_LENGTH = 64 * 1024;

const STOPPING = new Fault('worker_lost', 'The jobs service stopped during the build.');

/** Has a worker resolve and install a build's requirements, and records how that goes. */
export async function buildRequirements(
  { database, bus }: { database: Database; bus: Bus },
  id: string,
  stopping: AbortSignal,
): Promise<void> {
  if (!(await updateOpenBuild(database, id, { status: 'running' }))) return;
  const { requirements } = await database.prisma.build.findUniqueOrThrow({ where: { id } });

  let log = '';
  const session = bus.open(buildService, DEFAULT_POOL, {});
  const stop = (): void => session.close(STOPPING);
  stopping.addEventListener('abort', stop);
  // Each report also tells the waiting save that this job lives, and learns whether it still waits.
  const reports = setInterval(() => {
    updateOpenBuild(database, id, { log }).then(
      (isOpen) => isOpen || session.close(),
      () => {},
    );
  }, REPORT_MS);

  const onItem = (line: string): void => {
    log = `${log}${line}\n`.slice(-MAX_LOG_LENGTH).replace(/^\p{Surrogate}/u, '');
  };
  try {
    const lock = await session.call('build', { requirements }, { onItem });
    await endBuild(database, id, { lockHash: lock && (await store(database, lock)), log });
  } catch (error) {
    await endBuild(database, id, { fault: Fault.from(error).data, log });
    if (!(error instanceof Fault)) throw error;
  } finally {
    clearInterval(reports);
    stopping.removeEventListener('abort', stop);
    session.close();
  }
}

/** Every worker will install from it, so one worker's word for its form is not taken. */
async function store(database: Database, lock: string): Promise<string> {
  const text = canonicalLock(lock);
  const hash = hashOfLock(text);
  await database.prisma.lock.createMany({ data: { hash, text }, skipDuplicates: true });
  return hash;
}
