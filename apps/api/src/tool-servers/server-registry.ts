import { isDeepStrictEqual } from 'node:util';

import { Inject, Injectable } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { Bus } from '@penstock/bus';
import { Database } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';
import { Vault } from '@penstock/secrets';
import { SETTINGS, type Settings } from '@penstock/settings';
import { auditedTarget, Listings, readServers, TOOL_SERVERS } from '@penstock/tool-server-registry';

import { may, sharingOf } from '../access/index.ts';
import { ReviewRule } from '../access/review-rule.ts';
import { SealedSettings } from '../configuration/sealed-settings.ts';
import { requireCurrent, revise, type Revision } from '../http/revisions.ts';
import type { Caller } from '../identity/caller.ts';
import { withForms } from './server-edits.ts';
import {
  hasOwnSignIn,
  nameOf,
  type ServerForm,
  type ToolServer,
  toolServer,
} from './server-forms.ts';

export function mayUse(caller: Caller, { isEnabled, grants }: ToolServer): boolean {
  return isEnabled && may(caller, 'read', { userId: '', grants });
}

/** The row of the configuration that holds the OAuth client which Penstock registered with a server. */
export const clientRowOf = (installation: string): string => `OAuth client of ${installation}`;

/** The MCP and OpenAPI servers that administrators have connected. */
@Injectable()
export class ServerRegistry {
  readonly listings: Listings;

  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
    private readonly rule: ReviewRule,
    private readonly sealed: SealedSettings,
    bus: Bus,
    @Inject(SETTINGS) settings: Settings,
  ) {
    this.listings = new Listings({ database, vault, audit, bus, settings });
  }

  read(): Promise<Revision<ToolServer[]>> {
    return readServers({ database: this.database, vault: this.vault }, toolServer);
  }

  /** Resolves once the servers whose settings changed have been asked for their tools. */
  async update(
    forms: ServerForm[],
    ifMatch: string | undefined,
    actor: Actor,
  ): Promise<Revision<ToolServer[]>> {
    const saved = await revise(async () => {
      const stored = await this.read();
      requireCurrent(stored, ifMatch);
      const servers = withForms(stored.value, forms);
      for (const server of servers) await this.refuseUnreviewed(server, stored.value, actor);
      return { value: servers, seal: await this.store(servers, stored, actor) };
    });
    const listings = saved.value
      .filter(({ isEnabled, listsPerUser }) => isEnabled && !listsPerUser)
      .map(async ({ id, binding }) => {
        if (!(await this.listings.read(binding)))
          await this.listings.refresh(id, binding, { actor });
      });
    await Promise.all(listings);
    return saved;
  }

  /** A command is code, and a server has no versions for a second person to approve. */
  async refuseUnreviewed(server: ToolServer, stored: ToolServer[], actor: Actor): Promise<void> {
    if (server.binding.via !== 'stdio') return;
    const codeOf = ({ binding: { command, args, env } }: ToolServer): unknown => [
      command,
      args,
      env,
    ];
    if (stored.some((one) => isDeepStrictEqual(codeOf(one), codeOf(server)))) return;
    const detail = { servers: [summaryOf(server)] };
    await this.rule.checkUnreviewable(
      { action: 'tool_server.update', actor, detail },
      'A local server',
    );
  }

  /** The servers that the caller may use, as the list of tools shows them. */
  async recordsFor(caller: Caller): Promise<JsonObject[]> {
    const servers = (await this.read()).value.filter((server) => mayUse(caller, server));
    const signedIn = await this.database.prisma.toolServerToken.findMany({
      where: { userId: caller.id },
      select: { installation: true },
    });
    return servers.map((server) => ({
      id: server.id,
      user_id: server.id,
      name: nameOf(server),
      meta: { description: server.info.description ?? null },
      is_active: true,
      ...sharingOf(server.grants),
      write_access: false,
      has_user_valves: false,
      ...(hasOwnSignIn(server) && {
        authenticated: signedIn.some((one) => one.installation === server.binding.installation),
      }),
    }));
  }

  private store(servers: ToolServer[], old: Revision<ToolServer[]>, actor: Actor): Promise<string> {
    const kept = new Set(servers.map(({ binding }) => binding.installation));
    const gone = old.value
      .map(({ binding }) => binding.installation)
      .filter((one) => !kept.has(one));
    const detail = { servers: servers.map(summaryOf) };
    return this.audit.change({ action: 'tool_server.update', actor, detail }, async (tx) => {
      const seal = await this.sealed.write(tx, TOOL_SERVERS, servers, old.seal);
      await tx.toolListing.deleteMany({ where: { installation: { in: gone } } });
      await tx.toolServerToken.deleteMany({ where: { installation: { in: gone } } });
      await tx.configuration.deleteMany({ where: { name: { in: gone.map(clientRowOf) } } });
      return seal;
    });
  }
}

function summaryOf({ id, isEnabled, binding, authType, grants, config }: ToolServer): JsonObject {
  return {
    id,
    enabled: isEnabled,
    target: auditedTarget(binding),
    auth_type: authType,
    access_grants: grants,
    filter: config.function_name_filter_list,
    confirm_writes: config.confirm_writes,
    policy: binding.policy,
  };
}
