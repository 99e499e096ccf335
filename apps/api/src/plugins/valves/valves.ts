import { Injectable, UnauthorizedException } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import type { Prisma, Transaction } from '@penstock/db';
import { Fault, type JsonObject, type ValveScope } from '@penstock/protocol';
import { Vault } from '@penstock/secrets';

import { requireCurrent, requireWritten, revise, type Revision } from '../../http/revisions.ts';
import type { Requester } from '../../identity/caller.ts';
import {
  type InstalledPlugin,
  pluginEventOf,
  type PluginKey,
  sealContext,
} from '../installed-plugin.ts';
import { mayOnPlugin, PluginAccess } from '../plugin-access.ts';
import { PluginCatalogue } from '../plugin-catalogue.ts';
import { PluginInspector } from '../plugin-inspector.ts';
import { ValveSchema } from './valve-schema.ts';

const SCOPES = {
  valves: { needs: 'write', className: 'Valves', action: 'valves.update' },
  userValves: { needs: 'read', className: 'UserValves', action: 'user_valves.update' },
} as const;

/** Whose valves: a plugin's own, or the requester's for that plugin. */
export interface ValveAddress extends PluginKey {
  scope: ValveScope;
  /** In place of the requester, for an import. */
  userId?: string;
}

interface Found {
  plugin: InstalledPlugin;
  schema: ValveSchema;
  stored: Revision<JsonObject>;
}

/** Nothing that leaves here holds a secret. */
@Injectable()
export class Valves {
  constructor(
    private readonly access: PluginAccess,
    private readonly catalogue: PluginCatalogue,
    private readonly inspector: PluginInspector,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
  ) {}

  async spec(address: ValveAddress, by: Requester): Promise<JsonObject | null> {
    const { plugin, schema } = await this.find(address, by);
    const methods = schema.optionMethods();
    const mayRun =
      plugin.isApproved &&
      !plugin.isKilled &&
      (plugin.isActive || mayOnPlugin(by.caller, 'write', plugin));
    if (methods.length === 0 || !mayRun) return schema.spec();
    try {
      return schema.spec(await this.inspector.valveOptions(plugin, address.scope, methods, by));
    } catch (error) {
      // The form must still open, since a valve may be what is wrong. The audit has the failure.
      if (error instanceof Fault) return schema.spec();
      throw error;
    }
  }

  async read(address: ValveAddress, by: Requester): Promise<Revision<JsonObject>> {
    const { schema, stored } = await this.find(address, by);
    return { ...stored, value: schema.show(stored.value) };
  }

  update(
    address: ValveAddress,
    form: JsonObject,
    ifMatch: string | undefined,
    by: Requester,
  ): Promise<Revision<JsonObject>> {
    const { scope } = address;
    const { className, action } = SCOPES[scope];
    return revise(async () => {
      const { plugin, schema, stored } = await this.find(address, by);
      if (!plugin.description[scope]) {
        throw new UnauthorizedException(`The ${plugin.kind} has no ${className} class.`);
      }
      // Checking them runs its code, which only those who manage it may do while it is off.
      if (!plugin.isActive) await this.access.get(plugin, by, 'write');
      requireCurrent(stored, ifMatch);

      const proposed = schema.apply(form, stored.value);
      const values = await this.inspector.checkValves(plugin, scope, proposed, by.actor);
      const owner = scope === 'valves' ? null : (address.userId ?? by.caller.id);
      const context = sealContext(plugin, owner ? `valves of ${owner}` : 'valves');
      const seal = this.vault.seal(values, context);

      const detail = { fields: Object.keys(form), user_id: address.userId };
      await this.audit.change(pluginEventOf(action, plugin, by.actor, detail), async (tx) =>
        requireWritten(await replace(tx, plugin, owner, { old: stored.seal, seal })),
      );
      return { value: schema.show(values), seal };
    });
  }

  private async find({ scope, userId, ...key }: ValveAddress, by: Requester): Promise<Found> {
    const plugin = await this.access.get(key, by, SCOPES[scope].needs);
    const stored =
      scope === 'valves'
        ? plugin.valves
        : await this.catalogue.userValves(plugin, userId ?? by.caller.id);
    return { plugin, schema: new ValveSchema(plugin.description[scope]), stored };
  }
}

/** Changes no row if the stored valves are no longer the `old` ones. */
function replace(
  tx: Transaction,
  { kind, id, versionId }: InstalledPlugin,
  userId: string | null,
  { old, seal }: { old: string | null; seal: string },
): Promise<Prisma.BatchPayload> {
  if (userId === null) {
    const where = { kind, id, versionId, sealedValves: old };
    return tx.plugin.updateMany({ where, data: { sealedValves: seal } });
  }
  const row = { userId, kind, pluginId: id };
  return old === null
    ? tx.userValves.createMany({ data: { ...row, sealed: seal }, skipDuplicates: true })
    : tx.userValves.updateMany({ where: { ...row, sealed: old }, data: { sealed: seal } });
}
