import { type JsonObject, withoutNulls } from '@penstock/protocol';

import { buttonsOf, type InstalledPlugin, switchOf } from '../plugins/index.ts';
import { member } from '../secrets/index.ts';
import type { ModelTarget, Offer } from './model-sources.ts';
import type { ModelView } from './model-views.ts';
import { infoOf, type Preset } from './preset.ts';

export interface ResolvedModel {
  id: string;
  /** The model beneath a preset, or else the same as `id`. */
  baseId: string;
  /** As listed, which is without the preset's parameters. */
  entry: ModelView;
  /** The preset's; `system` is its system prompt. */
  params: JsonObject;
  /** The topmost preset's. */
  meta: Preset['meta'];
  /** False if a preset says that the model cannot see images. */
  hasVision: boolean;
  toolIds: string[];
  filterIds: string[];
  actions: InstalledPlugin[];
  target: ModelTarget;
}

/**
 * Lays presets over an offer: first the model's own settings, then a preset that has it as base.
 * Filters add up, so that a preset is no way round those of its base.
 */
export function resolved(
  offer: Offer,
  layers: Preset[],
  functions: InstalledPlugin[],
): ResolvedModel {
  const top = layers.at(-1);
  const filterIds = [...new Set(layers.flatMap(({ meta }) => meta.filterIds ?? []))];
  const filters = functions
    .filter(
      ({ description, policy }) => description.type === 'filter' && policy.activation !== 'always',
    )
    .filter(({ id, isGlobal }) => isGlobal || filterIds.includes(id));
  const actionIds = layers.flatMap(({ meta }) => meta.actionIds ?? []);
  const actions = functions
    .filter(({ description }) => description.type === 'action')
    .filter(({ id, isGlobal }) => isGlobal || actionIds.includes(id))
    .toSorted((a, b) => a.priority - b.priority);

  const own = top && { id: top.id, name: top.name, info: infoOf(top) };
  const marks = top?.baseModelId ? { preset: true } : {};
  return {
    id: top?.id ?? offer.id,
    baseId: offer.id,
    entry: {
      ...offer.entry,
      ...own,
      ...marks,
      actions: actions.flatMap(buttonsOf),
      filters: filters.map(switchOf),
    },
    params: Object.fromEntries(
      layers.flatMap(({ params }) => Object.entries(withoutNulls(params))),
    ),
    meta: top?.meta ?? {},
    hasVision: !layers.some(({ meta }) => member(meta.capabilities, 'vision') === false),
    toolIds: top?.meta.toolIds ?? [],
    filterIds,
    actions,
    target: offer.target,
  };
}
