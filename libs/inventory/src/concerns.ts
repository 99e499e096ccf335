import type { Policy } from '@penstock/protocol';
import { z } from 'zod';

export const concern = z.object({
  type: z.enum(['unused', 'ownerless', 'failing', 'over_granted']),
  reason: z.string(),
});
export type Concern = z.infer<typeof concern>;

export interface Evidence {
  days: number;
  /** Whether it was installed for the whole period, so that a lack of use means something. */
  isEstablished: boolean;
  isOwned: boolean;
  calls: number;
  failures: number;
  egress: string[];
  grants: Policy['grants'];
  /** Egress grants that it has connected by, and operations that it has called. */
  exercised: string[];
  source: string;
}

const MIN_FAILURES = 3;
const FAILING_RATE = 0.2;

/** These reach so far that each review should look at them, used or not. */
const BROAD = /^(public|all_users_data)$|\/0$/;
/** The operations that `user_data` opens. */
const OF_USER_DATA = /^(chats|files|knowledge|memories|notes)\.\w+$/;

export function concernsOf(evidence: Evidence): Concern[] {
  const { days, isEstablished, isOwned, calls, failures } = evidence;
  const concerns: Concern[] = [];
  if (isEstablished && calls === 0) {
    concerns.push({ type: 'unused', reason: `It has not run in ${days} days.` });
  }
  if (!isOwned) {
    concerns.push({ type: 'ownerless', reason: 'Its owner is no active author or administrator.' });
  }
  if (failures >= MIN_FAILURES && failures / calls >= FAILING_RATE) {
    concerns.push({ type: 'failing', reason: `${failures} of its last ${calls} calls failed.` });
  }
  for (const grant of [...evidence.egress, ...evidence.grants]) {
    const excess = excessOf(grant, evidence);
    if (excess)
      concerns.push({ type: 'over_granted', reason: `It holds \`${grant}\`, ${excess}.` });
  }
  return concerns;
}

/** The audit does not show the use of a token or of a script, so there the source has to tell. */
function excessOf(
  grant: string,
  { days, isEstablished, exercised, source }: Evidence,
): string | false {
  const unnamed = 'which its source never asks for';
  if (BROAD.test(grant)) return 'which is broad';
  if (grant === 'oauth_token') return !/oauth_?token/i.test(source) && unnamed;
  if (grant === 'browser_script') return !/['"`]execute['"`]/.test(source) && unnamed;
  const isUsed =
    grant === 'user_data'
      ? exercised.some((operation) => OF_USER_DATA.test(operation))
      : exercised.includes(grant);
  return isEstablished && !isUsed && `which it has not used in ${days} days`;
}
