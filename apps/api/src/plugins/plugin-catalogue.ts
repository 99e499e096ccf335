import { Inject, Injectable } from '@nestjs/common';
import { Database, type Prisma } from '@penstock/db';
import { manifest } from '@penstock/plugin-source';
import {
  description as descriptionSchema,
  type JsonObject,
  jsonObject,
  type PluginKind,
} from '@penstock/protocol';
import { Vault } from '@penstock/secrets';
import { SETTINGS, type Settings } from '@penstock/settings';
import { z } from 'zod';

import { grant } from '../access/index.ts';
import type { Revision } from '../http/revisions.ts';
import { secretsIn, Shape } from '../secrets/index.ts';
import type { BoundPlugin } from '../workers/plugin-session.ts';
import {
  type InstalledPlugin,
  type PluginKey,
  requireRunnable,
  sealContext,
} from './installed-plugin.ts';
import { effectivePolicy, policyChoices } from './policy/policy.ts';
import { ValveSchema } from './valves/valve-schema.ts';

const include = { version: { omit: { sealedSource: true } } } as const;
type Row = Prisma.PluginGetPayload<{ include: typeof include }>;
type Unversioned = Omit<
  InstalledPlugin,
  'hash' | 'lock' | 'manifest' | 'description' | 'policy' | 'priority' | 'targets'
>;

/** Enough of a plugin to run it. One that is being saved has no description yet. */
export type Runnable = Pick<
  InstalledPlugin,
  'kind' | 'id' | 'hash' | 'lock' | 'policy' | 'valves'
> &
  Partial<Pick<InstalledPlugin, 'description' | 'createdAt' | 'warrant' | 'trial'>>;

/** Reads the database on every call, and checks nobody's access. */
@Injectable()
export class PluginCatalogue {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async find(kind: PluginKind, id: string): Promise<InstalledPlugin | undefined> {
    // A chat request may name anything, even text that the database refuses to look for.
    if (id.includes('\0')) return undefined;
    return (await this.select({ kind, id }))[0];
  }

  all(kind: PluginKind): Promise<InstalledPlugin[]> {
    return this.select({ kind });
  }

  activeFunctions(): Promise<InstalledPlugin[]> {
    return this.select({ kind: 'function', isActive: true });
  }

  /** The plugin as it would be with another of its versions live. */
  async atVersion(plugin: InstalledPlugin, versionId: string): Promise<InstalledPlugin> {
    const version = await this.database.prisma.pluginVersion.findUniqueOrThrow({
      where: { id: versionId },
      ...include.version,
    });
    return this.withVersion(plugin, version);
  }

  async pendingVersionId({ kind, id: pluginId }: PluginKey): Promise<string | null> {
    const where = { kind, pluginId, status: 'pending' } as const;
    return (await this.database.prisma.submission.findFirst({ where }))?.versionId ?? null;
  }

  /** All that the kill switch has revoked, or those among some. */
  async revokedWarrants(among?: string[]): Promise<string[]> {
    const where = { warrant: { in: among } };
    const rows = await this.database.prisma.revokedWarrant.findMany({ where });
    return rows.map(({ warrant }) => warrant);
  }

  async source(plugin: PluginKey & { versionId: string }): Promise<string> {
    const { sealedSource } = await this.database.prisma.pluginVersion.findUniqueOrThrow({
      where: { id: plugin.versionId },
      select: { sealedSource: true },
    });
    return String(this.vault.open(sealedSource, sealContext(plugin, 'source')));
  }

  async lock(hash: string): Promise<string> {
    return (await this.database.prisma.lock.findUniqueOrThrow({ where: { hash } })).text;
  }

  async userValves(plugin: InstalledPlugin, userId: string): Promise<Revision<JsonObject>> {
    if (plugin.trial) return { value: plugin.trial.userValves, seal: null };
    const row = await this.database.prisma.userValves.findUnique({
      where: { userId_kind_pluginId: { userId, kind: plugin.kind, pluginId: plugin.id } },
    });
    return this.open(jsonObject, row?.sealed ?? null, sealContext(plugin, `valves of ${userId}`));
  }

  /** Readies this version of the plugin to run for a user, or for nobody in particular. */
  async bind(plugin: InstalledPlugin, userId: string | null): Promise<BoundPlugin> {
    requireRunnable(plugin);
    const hasUserValves = userId !== null && plugin.description.userValves !== null;
    const userValves = hasUserValves ? (await this.userValves(plugin, userId)).value : {};
    return this.bindTo(plugin, userValves, () => this.source(plugin));
  }

  bindTo(plugin: Runnable, userValves: JsonObject, source: () => Promise<string>): BoundPlugin {
    const { kind, id, hash, lock, description, warrant, trial } = plugin;
    const valves = plugin.valves.value;
    const ownKey = this.vault.derive(
      sealContext(plugin, trial ? `secret key on trial ${hash}` : 'secret key'),
    );
    const env = { WEBUI_SECRET_KEY: ownKey, ...plugin.policy.env };
    const secrets = new Set([
      ...new ValveSchema(description?.valves ?? null).secrets(valves),
      ...new ValveSchema(description?.userValves ?? null).secrets(userValves),
      ...secretsIn(env, Shape.of(null)),
    ]);
    const policy = { ...plugin.policy, env };
    const installation = trial ? null : (plugin.createdAt?.getTime() ?? null);
    const identity = {
      kind,
      id,
      hash,
      lock,
      installation,
      warrant,
      ticket: this.ticketFor(plugin),
    };
    const binding = { ...identity, policy, valves, userValves, secrets: [...secrets] };
    return { binding, hooks: description?.hooks ?? [], source, lock: () => this.lock(lock!) };
  }

  ticketFor(plugin: PluginKey & { hash: string }): string {
    return this.vault.derive(sealContext(plugin, `ticket for ${plugin.hash}`));
  }

  private async select(where: Prisma.PluginWhereInput): Promise<InstalledPlugin[]> {
    const rows = await this.database.prisma.plugin.findMany({
      where,
      include,
      orderBy: { id: 'asc' },
    });
    return rows.map((row) => this.read(row));
  }

  private read({ version, sealedValves, sealedPolicy, ...row }: Row): InstalledPlugin {
    const plugin = {
      ...row,
      meta: jsonObject.parse(row.meta),
      grants: z.array(grant).parse(row.grants),
      valves: this.open(jsonObject, sealedValves, sealContext(row, 'valves')),
      policyChoices: this.open(policyChoices, sealedPolicy, sealContext(row, 'policy')),
    };
    return this.withVersion(plugin, version);
  }

  private withVersion(plugin: Unversioned, version: Row['version']): InstalledPlugin {
    const description = descriptionSchema.parse(
      this.vault.open(version.sealedDescription, sealContext(plugin, 'description')),
    );
    const schema = new ValveSchema(description.valves);
    const valves = plugin.valves.value;
    const targets = description.style === 'pipeline' && schema.valueOf('pipelines', valves);
    return {
      ...plugin,
      versionId: version.id,
      hash: version.hash,
      lock: version.lockHash,
      manifest: manifest.parse(version.manifest),
      description,
      policy: effectivePolicy(
        plugin.policyChoices.value,
        description,
        this.settings.PENSTOCK_POOLS,
      ),
      priority: Number(schema.valueOf('priority', valves)) || 0,
      targets: targets ? [targets].flat() : [],
    };
  }

  private open<Value>(
    schema: z.ZodType<Value>,
    seal: string | null,
    context: string,
  ): Revision<Value> {
    return { value: schema.parse(seal === null ? {} : this.vault.open(seal, context)), seal };
  }
}
