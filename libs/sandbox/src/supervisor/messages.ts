import { constants } from 'node:os';

import { z } from 'zod';

import type { LandlockRules } from '../confinement/files.ts';
import type { Filters, Profile } from '../confinement/system-calls.ts';

const sandbox = z.number();

/** A system call that the kernel holds until it has a verdict. */
const question = z.object({
  type: z.literal('question'),
  sandbox,
  question: z.number(),
  call: z.string(),
  args: z.array(z.coerce.bigint()),
  /** The real paths of the files that the call would change. */
  paths: z.array(z.string()),
  /** The `sockaddr` of a `connect`. */
  address: z.string().transform((hex) => Buffer.from(hex, 'hex')),
});
export type Question = z.infer<typeof question>;

export const report = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('ready'),
    abi: z.number(),
    interpreter: z.string(),
    installation: z.string(),
  }),
  z.object({ type: z.literal('started'), sandbox, pid: z.number() }),
  /** A negative code is the number of a signal. */
  z.object({ type: z.literal('exited'), sandbox, code: z.number() }),
  question,
]);
export type Report = z.infer<typeof report>;

export interface Route {
  address: string;
  port: number;
  ticket?: string;
}

export type Verdict =
  /** Only for a call judged by its registers, which cannot change while it is held. */
  | { verdict: 'continue' }
  /** Adds SA_RESTART to the handler that is being installed, and continues. */
  | { verdict: 'make-restarting' }
  /** The supervisor makes the change to the files that it named. */
  | { verdict: 'change' }
  | { verdict: 'connect'; route: Route }
  | { verdict: 'refuse'; errno: number };

export type Signal = 'SIGKILL' | 'SIGSTOP' | 'SIGCONT';

export function refuse(error: keyof typeof constants.errno): Verdict {
  return { verdict: 'refuse', errno: constants.errno[error] };
}

export type Order =
  | ({ type: 'filters'; profile: Profile } & Filters)
  | ({ type: 'answer'; sandbox: number; question: number } & Verdict)
  | { type: 'signal'; sandbox: number; signal: Signal }
  | {
      type: 'launch';
      sandbox: number;
      argv: string[];
      env: Record<string, string>;
      cwd: string;
      temporary: string;
      /** The tickets of descriptors 0 to 3. */
      streams: string[];
      landlock: LandlockRules;
      profile: Profile;
      rlimits: Record<string, number>;
      nice: number;
      oomScore: number;
    };
