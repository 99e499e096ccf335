import type { HookName, JsonObject } from '@penstock/protocol';

import type { InstalledPlugin } from '../../plugins/index.ts';
import { pluginEventOf } from '../../plugins/installed-plugin.ts';
import type { Performer, PlannedModel } from '../planning/performers.ts';
import type { Author, Step } from './ledger.ts';

export function pluginStep(
  action: string,
  plugin: InstalledPlugin,
  hook?: string,
  detail?: JsonObject,
): Step {
  const { pluginId, pluginVersion, detail: marked } = pluginEventOf(action, plugin, null, detail);
  return { action, pluginId, pluginVersion, hook, detail: marked };
}

export function pluginAuthor(plugin: InstalledPlugin): Author {
  return { step: (action, hook, detail) => pluginStep(action, plugin, hook, detail) };
}

export function filterSteps(filters: Performer[], hook: HookName): Step[] {
  return filters
    .filter(({ hooks }) => hooks.includes(hook))
    .map(({ plugin }) => pluginStep('filter.run', plugin, hook));
}

export function modelStep({ id: model, target }: PlannedModel): Step {
  if (target.type === 'pipe') return pluginStep('pipe.run', target.plugin, 'pipe', { model });
  const detail = { model, provider_model: target.model, connection_id: target.connectionId };
  return { action: 'model.call', detail };
}

/** One call of the model, with the `request` hooks that come before it. */
export function roundSteps(filters: Performer[], model: PlannedModel): Step[] {
  return [...filterSteps(filters, 'request'), modelStep(model)];
}

/** Every step of a turn that uses no tool, in order. */
export function openingSteps(filters: Performer[], model: PlannedModel): Step[] {
  return [
    ...filterSteps(filters, 'inlet'),
    ...roundSteps(filters, model),
    ...filterSteps(filters, 'stream'),
    ...filterSteps(filters, 'outlet'),
  ];
}
