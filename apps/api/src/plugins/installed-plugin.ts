import type { AuditEvent, Actor } from '@penstock/audit';
import type { Manifest } from '@penstock/plugin-source';
import type { Description, JsonObject, PluginKind, Policy } from '@penstock/protocol';

import type { Grant } from '../access/index.ts';
import type { Revision } from '../http/revisions.ts';
import type { PolicyChoices } from './policy/policy.ts';

export interface PluginKey {
  kind: PluginKind;
  id: string;
}

/** A tool or function at its current version. It holds secrets: answer with a view of it. */
export interface InstalledPlugin extends PluginKey {
  name: string;
  userId: string;
  meta: JsonObject;
  grants: Grant[];
  isActive: boolean;
  isGlobal: boolean;
  versionId: string;
  hash: string;
  /** The hash of its packages' lock, or null if the base set is all that it needs. */
  lock: string | null;
  manifest: Manifest;
  description: Description;
  /** With the defaults filled in. */
  policy: Policy;
  policyChoices: Revision<PolicyChoices>;
  valves: Revision<JsonObject>;
  /** Filters run in ascending order of this, then of id. */
  priority: number;
  /** The `pipelines` valve of a `Pipeline`: the models that it filters. */
  targets: unknown[];
  createdAt: Date;
  updatedAt: Date;
}

/** Ties a sealed value to its plugin, so that it cannot be opened as another's. */
export function sealContext(
  { kind, id }: PluginKey,
  part:
    | 'source'
    | 'description'
    | 'policy'
    | 'valves'
    | 'secret key'
    | `valves of ${string}`
    | `ticket for ${string}`,
): string {
  return `${kind} ${id}: ${part}`;
}

export function pluginEventOf(
  action: string,
  { kind, id, hash }: PluginKey & { hash: string },
  actor: Actor | null,
  detail: JsonObject = {},
): AuditEvent {
  return { action, actor, pluginId: id, pluginVersion: hash, detail: { kind, ...detail } };
}
