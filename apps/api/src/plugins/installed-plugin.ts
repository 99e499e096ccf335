import { ConflictException } from '@nestjs/common';
import type { AuditEvent, Actor } from '@penstock/audit';
import type { Manifest } from '@penstock/plugin-source';
import type { Description, JsonObject, PluginKind, Policy } from '@penstock/protocol';

import type { Grant } from '../access/index.ts';
import type { Revision } from '../http/revisions.ts';
import type { PolicyChoices } from './policy/policy.ts';

declare module 'fastify' {
  interface FastifyRequest {
    /** The version under review that its author is trying with this request. */
    trial?: InstalledPlugin;
  }
}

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
  /** Never while it is killed, or yet to be approved. */
  isActive: boolean;
  /** False until a first version is live. So long, it stands at the latest that was submitted. */
  isApproved: boolean;
  isKilled: boolean;
  warrant: string;
  /** Present on a version under review, which has only what its author gives it for one turn. */
  trial?: { userValves: JsonObject };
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

export { sealContext } from '@penstock/protocol';

export function pluginEventOf(
  action: string,
  { kind, id, hash, trial }: Pick<InstalledPlugin, 'kind' | 'id' | 'hash' | 'trial'>,
  actor: Actor | null,
  detail: JsonObject = {},
): AuditEvent {
  const marks = trial ? { kind, trial: true } : { kind };
  return { action, actor, pluginId: id, pluginVersion: hash, detail: { ...marks, ...detail } };
}

export function requireRunnable({ kind, id, isApproved, isKilled, trial }: InstalledPlugin): void {
  if (isKilled) {
    throw new ConflictException(`The ${kind} "${id}" has been killed, and must be revived first.`);
  }
  if (!isApproved && !trial) {
    throw new ConflictException(`The ${kind} "${id}" has no approved version yet.`);
  }
}
