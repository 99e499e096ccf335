import { z } from 'zod';

import type { InstalledPlugin } from './installed-plugin.ts';

/** A filter's switch or an action's button, in a model's entry. */
export const offerView = z.object({
  id: z.string(),
  name: z.string(),
  description: z.unknown(),
  icon: z.string().nullable().describe('A path on this server.'),
  has_user_valves: z.boolean(),
});
type Offer = z.infer<typeof offerView>;

export function switchOf(filter: InstalledPlugin): Offer & { default_on: boolean } {
  return { ...offerOf(filter), default_on: filter.policy.activation === 'default_on' };
}

/** One button, or one for each of its sub-actions. */
export function buttonsOf(action: InstalledPlugin): Offer[] {
  const { actions = [] } = action.description;
  if (actions.length === 0) return [offerOf(action)];
  return actions.map(({ id, name = `${action.name} (${id})` }) => ({
    ...offerOf(action, id),
    id: `${action.id}.${id}`,
    name,
  }));
}

/** The `data:` URL that was stored when the plugin was saved. */
export function iconOf({ description }: InstalledPlugin, subAction?: string): string | null {
  return description.actions?.find(({ id }) => id === subAction)?.icon_url ?? description.icon;
}

function offerOf(plugin: InstalledPlugin, subAction?: string): Offer {
  const { id, name, meta, description, versionId } = plugin;
  const query = new URLSearchParams({
    version: versionId,
    ...(subAction && { action: subAction }),
  });
  return {
    id,
    name,
    description: meta['description'] ?? null,
    icon:
      iconOf(plugin, subAction) &&
      `/api/v1/functions/id/${encodeURIComponent(id)}/icon?${query.toString()}`,
    has_user_valves: description.userValves !== null,
  };
}

/** What a chat needs to know of a tool, a tool server or a function. */
export const choiceList = z.array(
  z.looseObject({
    id: z.string(),
    name: z.string(),
    type: z.string().optional(),
    meta: z.looseObject({ description: z.unknown() }),
    is_active: z.boolean(),
    has_user_valves: z.boolean(),
    authenticated: z.boolean().optional().describe('For a server that each user signs in to.'),
  }),
);
export type ChoiceList = z.infer<typeof choiceList>;
