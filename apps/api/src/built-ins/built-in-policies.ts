import { Injectable } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { Database } from '@penstock/db';
import { DEFAULT_POOL, poolName, toolSpec, withoutNulls } from '@penstock/protocol';
import { Vault } from '@penstock/secrets';
import { z } from 'zod';

import {
  EVERYONE,
  type Grant,
  grantsFrom,
  may,
  type Principal,
  sharingFields,
  sharingView,
} from '../access/index.ts';
import { StoredFields } from '../configuration/stored-fields.ts';

/** Under the names that Open WebUI's `features` and `builtinTools` give them. */
export const builtInName = z.enum(['knowledge', 'memory', 'notes', 'code_interpreter']);
export type BuiltInName = z.infer<typeof builtInName>;

export const toolIdOf = (name: BuiltInName): string => `builtin:${name}`;

export function builtInNamed(toolId: string): BuiltInName | undefined {
  return builtInName.options.find((name) => toolIdOf(name) === toolId);
}

const limits = z.object({
  is_active: z.boolean(),
  timeout_seconds: z.number().positive().max(3600),
  /** These two are the code interpreter's. */
  memory_mb: z.int().min(128).max(65_536),
  pool: poolName,
});
export type BuiltInPolicy = z.infer<typeof limits> & { grants: Grant[] };

export const policyChanges = z.strictObject({ ...limits.partial().shape, ...sharingFields });
export type PolicyChanges = z.infer<typeof policyChanges>;

/** Only an administrator is told who may use it. */
export const builtInView = limits.extend({
  id: z.string(),
  name: builtInName,
  specs: z.array(toolSpec),
  ...sharingView.partial().shape,
});
export type BuiltInView = z.infer<typeof builtInView>;

const DEFAULTS: BuiltInPolicy = {
  is_active: true,
  timeout_seconds: 60,
  memory_mb: 1024,
  pool: DEFAULT_POOL,
  grants: [{ principal_type: 'user', principal_id: EVERYONE, permission: 'read' }],
};

export function isOpenTo(
  caller: Principal,
  { is_active: isActive, grants }: BuiltInPolicy,
): boolean {
  return isActive && may(caller, 'read', { userId: '', grants });
}

/** Who may use each built-in, and within what limits. */
@Injectable()
export class BuiltInPolicies {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
  ) {}

  get(name: BuiltInName): Promise<BuiltInPolicy> {
    return this.stored(name).read(this.database.prisma);
  }

  update(name: BuiltInName, form: PolicyChanges, actor: Actor): Promise<BuiltInPolicy> {
    const changes = withoutNulls({ ...limits.partial().parse(form), grants: grantsFrom(form) });
    const event = { action: 'policy.update', actor, pluginId: toolIdOf(name), detail: { changes } };
    return this.audit.change(event, (tx) => this.stored(name).write(tx, changes));
  }

  private stored(name: BuiltInName): StoredFields<BuiltInPolicy> {
    return new StoredFields(toolIdOf(name), DEFAULTS, this.vault);
  }
}
