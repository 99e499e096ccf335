import { Injectable, NotFoundException } from '@nestjs/common';
import { Database, type Prisma } from '@penstock/db';
import { review } from '@penstock/plugin-source';
import { epochSeconds } from '@penstock/protocol';

import type { Caller, Requester } from '../../identity/caller.ts';
import { type InstalledPlugin, PluginCatalogue } from '../../plugins/index.ts';
import type { PluginKey } from '../../plugins/installed-plugin.ts';
import { mayOnPlugin, PluginAccess } from '../../plugins/plugin-access.ts';
import { asksOf } from './asks.ts';
import type { Person, QueuedVersion, VersionDetail, VersionSummary } from './review-views.ts';
import { sourceDiff } from './source-diff.ts';

const shape = {
  omit: { sealedSource: true, sealedDescription: true },
  include: { submission: true },
} as const;
type Row = Prisma.PluginVersionGetPayload<typeof shape>;

export interface VersionAddress extends PluginKey {
  versionId: string;
}

export interface FoundVersion {
  live: InstalledPlugin;
  /** The plugin as it would be with this version live. */
  proposed: InstalledPlugin;
  row: Row;
}

/** Plugins' versions, as their authors and reviewers see them. */
@Injectable()
export class History {
  constructor(
    private readonly database: Database,
    private readonly access: PluginAccess,
    private readonly catalogue: PluginCatalogue,
  ) {}

  async find({ versionId, ...key }: VersionAddress, by: Requester): Promise<FoundVersion> {
    const live = await this.access.get(key, by, 'code');
    const [row] = await this.rowsOf(live, versionId);
    if (!row) throw new NotFoundException(`The ${key.kind} "${key.id}" has no such version.`);
    return { live, row, proposed: await this.catalogue.atVersion(live, versionId) };
  }

  /** Newest first. */
  async list(key: PluginKey, by: Requester): Promise<VersionSummary[]> {
    const live = await this.access.get(key, by, 'code');
    return this.summarise(await this.rowsOf(live), live);
  }

  /** What waits for approval, of the plugins that the caller may write code for. Oldest first. */
  async queue(caller: Caller): Promise<QueuedVersion[]> {
    const rows = await this.database.prisma.pluginVersion.findMany({
      where: { submission: { status: 'pending' } },
      orderBy: { id: 'asc' },
      ...shape,
    });
    const queued: QueuedVersion[] = [];
    for (const row of rows) {
      const live = await this.catalogue.find(row.kind, row.pluginId);
      if (!live || !mayOnPlugin(caller, 'code', live)) continue;
      const { kind, id, name, isApproved } = live;
      const { manifest, policy } = await this.catalogue.atVersion(live, row.id);
      const [summary] = await this.summarise([row], live);
      const plugin = { kind, id, name, is_approved: isApproved };
      queued.push({ ...summary!, plugin, access: asksOf(manifest, policy) });
    }
    return queued;
  }

  async summary(address: VersionAddress, by: Requester): Promise<VersionSummary> {
    const { row, live } = await this.find(address, by);
    return (await this.summarise([row], live))[0]!;
  }

  async detail(address: VersionAddress, by: Requester): Promise<VersionDetail> {
    const { live, proposed, row } = await this.find(address, by);
    const [[summary], content, liveContent] = await Promise.all([
      this.summarise([row], live),
      this.catalogue.source(proposed),
      live.isApproved ? this.catalogue.source(live) : '',
    ]);
    const against = { id: live.versionId, type: live.description.type, lock_hash: live.lock };
    return {
      ...summary!,
      name: row.submission?.name ?? live.name,
      meta: row.submission?.meta ?? live.meta,
      type: proposed.description.type,
      content,
      against: live.isApproved ? against : null,
      diff: sourceDiff(liveContent, content),
      findings: await review(content),
      warnings: proposed.description.warnings,
      access: asksOf(proposed.manifest, proposed.policy),
      access_grants: live.grants,
    };
  }

  private rowsOf({ kind, id, createdAt }: InstalledPlugin, versionId?: string): Promise<Row[]> {
    return this.database.prisma.pluginVersion.findMany({
      where: { id: versionId, kind, pluginId: id, installedAt: createdAt },
      orderBy: { id: 'desc' },
      ...shape,
    });
  }

  private async summarise(rows: Row[], live: InstalledPlugin): Promise<VersionSummary[]> {
    const ids = rows.flatMap((row) => [row.authorId, row.submission?.reviewerId ?? []].flat());
    const users = await this.database.prisma.user.findMany({
      where: { id: { in: [...new Set(ids)] } },
      select: { id: true, email: true },
    });
    const person = (id: string): Person =>
      users.find((one) => one.id === id) ?? { id, email: null };
    return rows.map((row) => {
      const { reviewerId, decidedAt, reason = null } = row.submission ?? {};
      return {
        id: row.id,
        hash: row.hash,
        lock_hash: row.lockHash,
        status: statusOf(row, live),
        author: person(row.authorId),
        created_at: epochSeconds(row.createdAt),
        decision: reviewerId
          ? { reviewer: person(reviewerId), reason, at: epochSeconds(decidedAt!) }
          : null,
      };
    });
  }
}

function statusOf({ id, submission }: Row, live: InstalledPlugin): VersionSummary['status'] {
  if (submission && submission.status !== 'approved') return submission.status;
  return id === live.versionId ? 'live' : 'replaced';
}
