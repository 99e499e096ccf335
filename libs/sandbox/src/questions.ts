import { AF_UNIX, SENDS_A_SIGNAL, STARTS_A_TASK } from './confinement/system-calls.ts';
import type { Egress } from './egress/egress.ts';
import type { Allowance } from './limits/allowance.ts';
import { readProcess } from './limits/processes.ts';
import { type Question, refuse, type Verdict } from './supervisor/messages.ts';
import { isWithin } from './workspace.ts';

interface Asker {
  allowance: Allowance;
  egress: Egress;
  writable: string[];
  hasGpu: boolean;
}

const CONTINUE: Verdict = { verdict: 'continue' };
const CLONE_THREAD = 0x1_0000n;
/** CLONE_PARENT and every CLONE_NEW*. */
const LEAVES_THE_SANDBOX = 0x7e02_8000n;

/** Decides each call that the `asked` filter holds. */
export function judge(question: Question, { allowance, egress, writable, hasGpu }: Asker): Verdict {
  const {
    call,
    paths,
    args: [first = 0n, second = 0n],
  } = question;

  if (call === 'connect') {
    // CUDA looks for the socket of NVIDIA's Multi-Process Service, and does without one.
    if (hasGpu && question.address[0] === AF_UNIX) return refuse('ENOENT');
    return egress.connect(question.address);
  }
  // A child's exit must not make its parent's held fork() fail, as it would in a shell's pipeline.
  if (call === 'rt_sigaction') return second ? { verdict: 'make-restarting' } : CONTINUE;
  if (call === 'mmap') return allowance.mayShare(Number(second)) ? CONTINUE : refuse('ENOMEM');
  if (STARTS_A_TASK.includes(call)) return judgeTask(call === 'clone' ? first : 0n, allowance);
  if (SENDS_A_SIGNAL.includes(call)) {
    return judgeSignal(Number(BigInt.asIntN(32, first)), allowance.group);
  }
  const isOwn = (file: string): boolean => writable.some((folder) => isWithin(file, folder));
  return paths.length > 0 && paths.every(isOwn) ? { verdict: 'change' } : refuse('EACCES');
}

function judgeTask(flags: bigint, allowance: Allowance): Verdict {
  if (flags & LEAVES_THE_SANDBOX) return refuse('EPERM');
  const kind = flags & CLONE_THREAD ? 'thread' : 'process';
  return allowance.mayStart(kind) ? CONTINUE : refuse('EAGAIN');
}

/** As in kill(2), 0 is the caller's own group and a negative number is the group so numbered. */
function judgeSignal(target: number, group: number): Verdict {
  if (target <= 0) return target === 0 || target === -group ? CONTINUE : refuse('EPERM');
  const receiver = readProcess(target);
  if (!receiver) return refuse('ESRCH');
  return receiver.group === group ? CONTINUE : refuse('EPERM');
}
