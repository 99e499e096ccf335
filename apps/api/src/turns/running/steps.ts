import { DEFAULT_POOL, type HookName, type JsonObject } from '@penstock/protocol';

import type { Route } from '../../models/index.ts';
import type { InstalledPlugin } from '../../plugins/index.ts';
import { pluginEventOf } from '../../plugins/installed-plugin.ts';
import type { PlannedFilter, PlannedModel } from '../planning/performers.ts';
import type { Author, Step } from './ledger.ts';

export function pluginStep(
  action: string,
  plugin: InstalledPlugin,
  hook?: string,
  detail?: JsonObject,
): Step {
  const { pluginId, pluginVersion, detail: marked } = pluginEventOf(action, plugin, null, detail);
  const pool = plugin.policy.pool === DEFAULT_POOL ? undefined : plugin.policy.pool;
  return { action, pluginId, pluginVersion, hook, detail: { ...marked, pool } };
}

export function pluginAuthor(plugin: InstalledPlugin): Author {
  return { step: (action, hook, detail) => pluginStep(action, plugin, hook, detail) };
}

export function having(hook: HookName, filters: PlannedFilter[]): PlannedFilter[] {
  return filters.filter(({ hooks }) => hooks.includes(hook));
}

export function filterSteps(filters: PlannedFilter[], hook: HookName): Step[] {
  return having(hook, filters).map((filter) => {
    if (!('remote' in filter)) return pluginStep('filter.run', filter.plugin, hook);
    const detail = { kind: 'pipeline', connection_id: filter.remote.connectionId };
    return { action: 'filter.run', pluginId: filter.plugin.id, hook, detail };
  });
}

export function modelStep({ id: model, target }: PlannedModel): Step {
  if (target.type === 'pipe') return pluginStep('pipe.run', target.plugin, 'pipe', { model });
  return routeStep(model, target);
}

export function routeStep(model: string, route: Route): Step {
  const detail = { model, provider_model: route.model, connection_id: route.connectionId };
  return { action: 'model.call', detail };
}

/** One call of the model, with the `request` hooks that come before it. */
export function roundSteps(filters: PlannedFilter[], model: PlannedModel): Step[] {
  return [...filterSteps(filters, 'request'), modelStep(model)];
}

/** Every step of a turn that uses no tool, in order. */
export function openingSteps(filters: PlannedFilter[], model: PlannedModel): Step[] {
  return [
    ...filterSteps(filters, 'inlet'),
    ...roundSteps(filters, model),
    ...filterSteps(filters, 'stream'),
    ...filterSteps(filters, 'outlet'),
  ];
}

/** The filters whose outlets hold the answer. */
export function holders(filters: readonly PlannedFilter[]): PlannedFilter[] {
  return filters.filter(
    ({ hooks, plugin: { description, policy } }) =>
      hooks.includes('outlet') && description.outletEdits && policy.outlet === 'hold',
  );
}
