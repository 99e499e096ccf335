import { createHash } from 'node:crypto';

import type { Actor, AuditLog } from '@penstock/audit';
import type { Bus } from '@penstock/bus';
import type { Database } from '@penstock/db';
import {
  Fault,
  type JsonObject,
  type ServerBinding,
  type ServerReport,
  type ToolCatalogue,
  toolServerService,
} from '@penstock/protocol';
import type { Vault } from '@penstock/secrets';
import type { Settings } from '@penstock/settings';
import { LRUCache } from 'lru-cache';

import { auditedTarget, readServers, registeredServer } from './registered-servers.ts';

const RETRY_MS = 30_000;
const CACHE_BYTES = 64 * 1024 * 1024;

/** What a server was last seen to offer. After a failure, that still stands. */
export interface Listing {
  catalogue?: ToolCatalogue;
  /** SHA-256 of the catalogue, which the audit gives as a call's version. */
  hash?: string;
  error?: string;
  checkedAt: Date;
}

export interface ListingParts {
  database: Database;
  vault: Vault;
  bus: Bus;
  audit: AuditLog;
  settings: Pick<Settings, 'PENSTOCK_TOOL_LIST_SECONDS'>;
}

interface Occasion {
  actor: Actor | null;
  onReport?: (report: ServerReport) => void;
  signal?: AbortSignal;
}

/** A server's tools are listed by a worker, and kept in the database, so that no turn waits for that. */
export class Listings {
  /** By hash. A catalogue can be megabytes, and each new snapshot would open it again. */
  private readonly catalogues = new LRUCache<string, ToolCatalogue>({ maxSize: CACHE_BYTES });

  constructor(private readonly parts: ListingParts) {}

  /** Undefined if the server has not been asked since its settings changed. */
  async read(server: ServerBinding): Promise<Listing | undefined> {
    const row = await this.parts.database.prisma.toolListing.findUnique({
      where: { id: keyOf(server), revision: server.revision },
      omit: { sealedCatalogue: true },
    });
    if (!row) return undefined;
    const state = { error: row.error ?? undefined, checkedAt: row.checkedAt };
    if (!row.hash) return state;
    const catalogue = this.catalogues.get(row.hash) ?? (await this.open(row.id, row.hash));
    return catalogue ? { ...state, hash: row.hash, catalogue } : this.read(server);
  }

  isDue(listing: Listing | undefined): boolean {
    const periodMs = this.parts.settings.PENSTOCK_TOOL_LIST_SECONDS * 1000;
    const waitMs = listing?.error ? Math.min(RETRY_MS, periodMs) : periodMs;
    return !listing || Date.now() - listing.checkedAt.getTime() >= waitMs;
  }

  /** Has a worker ask the server, on the record, and stores nothing. */
  ask(
    id: string,
    server: ServerBinding,
    { actor, onReport, signal }: Occasion,
  ): Promise<ToolCatalogue> {
    const detail: JsonObject = {
      kind: 'tool_server',
      via: server.via,
      target: auditedTarget(server),
    };
    const onItem = (report: ServerReport): void => {
      if ('detail' in report) Object.assign(detail, report.detail);
      onReport?.(report);
    };
    const event = { action: 'tool_server.list', actor, pluginId: id, detail };
    return this.parts.audit.attempt(event, () => {
      const session = this.parts.bus.open(toolServerService, server.policy.pool, {
        ask: () => false,
      });
      return session.call('list', server, { onItem, signal }).finally(() => session.close());
    });
  }

  /** Asks the server and stores how that went. The epoch rises only if its tools have changed. */
  async refresh(id: string, server: ServerBinding, occasion: Occasion): Promise<Listing> {
    const outcome = await this.ask(id, server, occasion).catch((error: unknown) => {
      if (error instanceof Fault && !occasion.signal?.aborted) return error;
      throw error;
    });
    const known = await this.read(server);
    const checkedAt = new Date();
    const listing: Listing =
      outcome instanceof Fault
        ? { ...known, error: outcome.message.replace(/[\0\p{Surrogate}]/gu, ''), checkedAt }
        : { catalogue: outcome, hash: hashOf(outcome), checkedAt };
    await this.store(server, listing, !known || known.hash !== listing.hash);
    return listing;
  }

  /** Refreshes the lists that are the same for everyone. A user's own is refreshed as it is used. */
  async refreshDue(signal: AbortSignal): Promise<void> {
    const { value: servers } = await readServers(this.parts, registeredServer);
    const refreshes = servers
      .filter(({ isEnabled, listsPerUser }) => isEnabled && !listsPerUser)
      .map(async ({ id, binding }) => {
        if (!this.isDue(await this.read(binding))) return;
        await this.refresh(id, binding, { actor: null, signal });
      });
    await Promise.all(refreshes);
  }

  private async store(server: ServerBinding, listing: Listing, isNew: boolean): Promise<void> {
    const { database, vault } = this.parts;
    const { catalogue, hash = null, error = null, checkedAt } = listing;
    const { installation, revision, user: userId } = server;
    const id = keyOf(server);
    const rows = database.prisma.toolListing;
    if (!isNew) {
      await rows.updateMany({ where: { id }, data: { error, checkedAt } });
      return;
    }
    const sealedCatalogue = catalogue ? vault.seal(catalogue, contextOf(id)) : null;
    const update = { revision, hash, sealedCatalogue, error, checkedAt };
    await rows.upsert({ where: { id }, update, create: { id, installation, userId, ...update } });
  }

  /** Undefined if it has been replaced meanwhile. */
  private async open(id: string, hash: string): Promise<ToolCatalogue | undefined> {
    const row = await this.parts.database.prisma.toolListing.findUnique({ where: { id, hash } });
    if (!row) return undefined;
    const sealed = row.sealedCatalogue!;
    const catalogue = this.parts.vault.open(sealed, contextOf(id)) as ToolCatalogue;
    this.catalogues.set(hash, catalogue, { size: sealed.length });
    return catalogue;
  }
}

function keyOf({ installation, user }: ServerBinding): string {
  return user === null ? installation : `${installation} ${user}`;
}

function contextOf(key: string): string {
  return `tools of the server ${key}`;
}

function hashOf(catalogue: ToolCatalogue): string {
  return createHash('sha256').update(JSON.stringify(catalogue)).digest('hex');
}
