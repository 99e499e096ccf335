import { log } from '@penstock/logging';
import type { Job, Jobs, jobs } from '@penstock/protocol';
import { StartupError } from '@penstock/settings';
import type { z } from 'zod';

export const FIRST_RETRY_MS = 1000;

/** The signal aborts when the process is stopping. A handler that throws may be tried again. */
export type JobHandlers<Known extends Jobs = typeof jobs> = {
  [Name in keyof Known]: (
    payload: z.output<Known[Name]['payload']>,
    stopping: AbortSignal,
  ) => Promise<void>;
};

export type Run = (payload: unknown) => Promise<void>;
/** Takes no more jobs, and resolves once those under way have ended. */
export type Stop = () => Promise<void>;

/** Jobs survive a restart, and one whose process dies is run again. */
export abstract class JobQueue<Known extends Jobs = typeof jobs> {
  constructor(protected readonly known: Known) {}

  /** Resolves once the job is stored. */
  abstract add<Name extends keyof Known & string>(
    name: Name,
    payload: z.input<Known[Name]['payload']>,
  ): Promise<void>;

  abstract close(): Promise<void>;

  protected abstract consume(name: string, job: Job, run: Run): Promise<Stop>;

  /** Runs every kind of job in this process, until closed. */
  async work(handlers: JobHandlers<Known>): Promise<{ close: Stop }> {
    const missing = Object.keys(this.known).filter((name) => !handlers[name]);
    if (missing.length > 0) {
      throw new StartupError(`Add a handler to apps/jobs for: ${missing.join(', ')}.`);
    }
    const stopping = new AbortController();
    const consumers = Object.entries(this.known).map(([name, job]) =>
      this.consume(name, job, async (payload) => {
        try {
          await handlers[name]!(job.payload.parse(payload) as never, stopping.signal);
        } catch (error) {
          log.error({ job: name, err: error }, 'A job failed');
          throw error;
        }
      }),
    );
    const stops = await Promise.all(consumers);
    return {
      async close() {
        stopping.abort();
        await Promise.all(stops.map((stop) => stop()));
      },
    };
  }
}
