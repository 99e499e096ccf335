import { description as described, epochSeconds } from '@penstock/protocol';
import { z } from 'zod';

import { sharingOf, sharingView } from '../access/index.ts';
import type { Caller } from '../identity/caller.ts';
import type { InstalledPlugin } from './installed-plugin.ts';
import { buttonsOf } from './offers.ts';
import { mayOnPlugin } from './plugin-access.ts';
import { requestedPolicy } from './policy/policy.ts';

export const pluginView = sharingView.extend({
  id: z.string(),
  user_id: z.string(),
  name: z.string(),
  meta: z.looseObject({ description: z.unknown(), manifest: z.record(z.string(), z.string()) }),
  is_active: z.boolean(),
  is_approved: z.boolean(),
  is_killed: z.boolean(),
  specs: z.array(z.looseObject({ name: z.string() })).optional(),
  type: described.shape.type.optional(),
  is_global: z.boolean().optional(),
  holds_stream: z.boolean().optional(),
  hooks: described.shape.hooks.optional(),
  buttons: z.array(z.object({ id: z.string(), name: z.string() })).optional(),
  write_access: z.boolean(),
  code_access: z.boolean(),
  has_user_valves: z.boolean(),
  version_id: z.string(),
  hash: z.string(),
  lock_hash: z.string().nullable(),
  requested_policy: z.record(z.string(), z.string()),
  warnings: z.array(z.string()),
  created_at: z.int(),
  updated_at: z.int(),
});
export type PluginView = z.infer<typeof pluginView>;

/** These come with a save, or for a caller who may read the source. */
export const sourceView = pluginView.extend({
  content: z.string().optional(),
  pending_version_id: z.string().nullish(),
  proposed_egress: z.array(z.string()).optional(),
});
export type SourceView = z.infer<typeof sourceView>;

/** Open WebUI's record, without the source, and with what Penstock adds. */
export function recordOf(plugin: InstalledPlugin, caller: Caller): PluginView {
  const { description, manifest } = plugin;
  return {
    id: plugin.id,
    user_id: plugin.userId,
    name: plugin.name,
    meta: { description: null, ...plugin.meta, manifest },
    is_active: plugin.isActive,
    is_approved: plugin.isApproved,
    is_killed: plugin.isKilled,
    ...(plugin.kind === 'tool' ? { specs: description.tools } : functionFields(plugin)),
    ...sharingOf(plugin.grants),
    write_access: mayOnPlugin(caller, 'write', plugin),
    code_access: mayOnPlugin(caller, 'code', plugin),
    has_user_valves: description.userValves !== null,
    version_id: plugin.versionId,
    hash: plugin.hash,
    lock_hash: plugin.lock,
    requested_policy: requestedPolicy(manifest),
    warnings: description.warnings,
    created_at: epochSeconds(plugin.createdAt),
    updated_at: epochSeconds(plugin.updatedAt),
  };
}

function functionFields(plugin: InstalledPlugin): Partial<PluginView> {
  const { description, policy, isGlobal } = plugin;
  return {
    type: description.type,
    is_global: isGlobal,
    holds_stream: description.outletEdits && policy.outlet === 'hold',
    hooks: description.hooks,
    buttons:
      description.type === 'action'
        ? buttonsOf(plugin).map(({ id, name }) => ({ id, name }))
        : undefined,
  };
}
