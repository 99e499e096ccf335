import type { JsonObject } from '@penstock/protocol';

import { sharingOf } from '../access/index.ts';
import { epochSeconds } from '../http/time.ts';
import type { Caller } from '../identity/caller.ts';
import type { InstalledPlugin } from './installed-plugin.ts';
import { mayOnPlugin } from './plugin-access.ts';
import { requestedPolicy } from './policy/policy.ts';

/** Open WebUI's record, without the source, and with what Penstock adds. */
export function recordOf(plugin: InstalledPlugin, caller: Caller): JsonObject {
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

function functionFields({ description, policy, isGlobal }: InstalledPlugin): JsonObject {
  return {
    type: description.type,
    is_global: isGlobal,
    holds_stream: description.outletEdits && policy.outlet === 'hold',
  };
}
