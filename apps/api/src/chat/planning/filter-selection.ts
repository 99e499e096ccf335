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
  ofModel: string[],
  chosen: string[] | null | undefined,
): FilterSelection {
  const applicable = activeFunctions
    .filter(({ description }) => description.type === 'filter')
    .filter(({ id, isGlobal }) => isGlobal || ofModel.includes(id))
    .toSorted((a, b) => a.priority - b.priority || (a.id < b.id ? -1 : 1));
  const isOn = ({ id, policy: { activation } }: InstalledPlugin): boolean =>
    activation === 'always' || (chosen ? chosen.includes(id) : activation === 'default_on');
  return {
    running: applicable.filter(isOn),
    declined: applicable.filter((one) => one.policy.activation === 'default_on' && !isOn(one)),
  };
}
