import type { ResolvedModel } from '../../models/index.ts';
import type { InstalledPlugin } from '../../plugins/index.ts';

export interface FilterSelection {
  /** In the order in which they run. */
  running: InstalledPlugin[];
  /** Those that would have run, had the request not left them out of its `filter_ids`. */
  declined: InstalledPlugin[];
}

/** A request chooses among a model's filters and the global ones, and cannot add to them. */
export function selectFilters(
  activeFunctions: InstalledPlugin[],
  model: ResolvedModel,
  chosen: string[] | null | undefined,
): FilterSelection {
  const applicable = activeFunctions
    .filter(({ description }) => description.type === 'filter')
    .filter((filter) => model.filterIds.includes(filter.id) || isAimedAt(model, filter))
    .toSorted((a, b) => a.priority - b.priority || (a.id < b.id ? -1 : 1));
  const isOn = ({ id, policy: { activation } }: InstalledPlugin): boolean =>
    activation === 'always' || (chosen ? chosen.includes(id) : activation === 'default_on');
  return {
    running: applicable.filter(isOn),
    declined: applicable.filter((one) => one.policy.activation === 'default_on' && !isOn(one)),
  };
}

type Ranked = { plugin: { priority: number } };

/** At equal priority a Pipelines server's filters come first, as they do in Open WebUI. */
export function inOrder<Remote extends Ranked, Own extends Ranked>(
  remote: Remote[],
  own: Own[],
): (Remote | Own)[] {
  return [...remote, ...own].toSorted((a, b) => a.plugin.priority - b.plugin.priority);
}

/** A `Pipeline` that lists models applies to those, and to the presets that are based on them. */
function isAimedAt({ id, baseId }: ResolvedModel, { targets, isGlobal }: InstalledPlugin): boolean {
  return targets.length > 0 ? ['*', id, baseId].some((one) => targets.includes(one)) : isGlobal;
}
