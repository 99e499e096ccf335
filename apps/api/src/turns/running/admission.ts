import { type ChatRequest, Fault } from '@penstock/protocol';

import type { PlannedFilter, PlannedModel } from '../planning/performers.ts';
import type { Plans } from '../planning/plans.ts';
import type { Ledger } from './ledger.ts';
import { openingSteps, pluginStep } from './steps.ts';

/** What a turn may begin with. Its intent to do so has been committed. */
export interface Admission {
  plans: Plans;
  model: PlannedModel;
  filters: PlannedFilter[];
  toolIds: string[];
}

/**
 * Plans from the current snapshot, and commits on condition that nothing has changed since. If
 * something has, the next snapshot is newer than the request, and so needs no such condition.
 */
export async function withCurrentPlans<Result>(
  currentPlans: () => Promise<Plans>,
  commit: (plans: Plans, epoch?: number) => Promise<Result | false>,
): Promise<Result> {
  const plans = await currentPlans();
  return (await commit(plans, plans.epoch)) || ((await commit(await currentPlans())) as Result);
}

export function admit(
  body: ChatRequest,
  ledger: Ledger,
  currentPlans: () => Promise<Plans>,
): Promise<Admission> {
  return withCurrentPlans(currentPlans, async (plans, epoch) => {
    ledger.actor = plans.actor;
    try {
      const model = await plans.model(body.model);
      const [{ running, declined }, tools] = await Promise.all([
        plans.filters(model, body.filter_ids),
        plans.tools(model, body.tool_ids),
      ]);
      const switchedOff = declined.map((filter) => pluginStep('filter.decline', filter));
      const [stored] = await Promise.all([
        ledger.intend(openingSteps(running, model), epoch),
        switchedOff.length > 0 && ledger.record(switchedOff, {}, epoch),
      ]);
      return stored && { plans, model, filters: running, toolIds: tools.map(({ id }) => id) };
    } catch (error) {
      if (await recordRefusal(body, error, ledger, epoch)) throw error;
      return false;
    }
  });
}

/** Resolves to false if the refusal rested on an outdated snapshot, and so does not stand. */
export async function recordRefusal(
  { model }: Pick<ChatRequest, 'model'>,
  error: unknown,
  ledger: Ledger,
  epoch?: number,
): Promise<boolean> {
  if (!(error instanceof Fault) || error.code === 'audit_unavailable') return true;
  return ledger.record(
    [{ action: 'turn.refuse', detail: { model } }],
    { fault: error.data },
    epoch,
  );
}
