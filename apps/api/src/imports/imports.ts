import { Inject, Injectable, UnprocessableEntityException } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { Database, failedWith, type Imported, isOutage, type Transaction } from '@penstock/db';
import { Vault } from '@penstock/secrets';
import { SETTINGS, type Settings } from '@penstock/settings';

import { describeError } from '../http/errors.ts';
import type { Requester } from '../identity/caller.ts';
import {
  type Batch,
  type Groundwork,
  type ImportKind,
  itemForms,
  type Result,
} from './import-forms.ts';
import { type Mover, type RowMover, type ServiceMover, type State, Unfinished } from './mover.ts';
import { Movers } from './movers/movers.ts';
import { UNFINISHED, verdictOn } from './verdict.ts';

interface Entry {
  item: { id: string };
  sent: string;
  result: Result;
}

/** Moves what another installation holds, and remembers what it moved. */
@Injectable()
export class Imports {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly audit: AuditLog,
    private readonly vault: Vault,
    private readonly movers: Movers,
  ) {}

  async groundwork(): Promise<Groundwork> {
    const rows = await this.database.prisma.$queryRaw<Pick<Imported, 'kind' | 'id' | 'targetId'>[]>`
      SELECT kind, id, target_id AS "targetId" FROM imported
      WHERE kind = 'user' AND target_id IN (SELECT id FROM users)
        OR kind = 'group' AND target_id IN (SELECT id FROM groups)`;
    const pairs = (kind: ImportKind): [string, string][] =>
      rows.filter((row) => row.kind === kind).map((row) => [row.id, row.targetId]);
    const issuer = this.settings.PENSTOCK_OIDC_ISSUER ?? null;
    return { issuer, user: pairs('user'), group: pairs('group') };
  }

  /** Gives a result for each item, in order. */
  async move(batch: Batch, by: Requester): Promise<Result[]> {
    const { kind } = batch;
    const mover = this.movers.of(kind);
    const entries = await this.plan(batch, mover);
    const due = entries.filter(({ result }) => /^(created|updated)$/.test(result.outcome));
    if (!batch.dry_run && due.length > 0) {
      if ('write' in mover) await this.write(kind, mover, due, by);
      else for (const entry of due) await this.save(kind, mover, entry, by);
    }
    for (const { item, sent, result } of entries) {
      if (!batch.dry_run && result.outcome === 'matched') await this.link(kind, sent, result, by);
      if (result.target) result.proposal = await mover.proposalFor?.(item);
    }
    return entries.map(({ result }) => result);
  }

  private async plan({ kind, items }: Batch, mover: Mover<Entry['item']>): Promise<Entry[]> {
    const { prisma } = this.database;
    const ids = items.map(({ id }) => id);
    const earlier = byId(await prisma.imported.findMany({ where: { kind, id: { in: ids } } }));
    const targetOf = (id: string): string => earlier.get(id)?.targetId ?? id;
    const states = byId(await mover.states(ids.map(targetOf), prisma));

    const entries: Entry[] = [];
    for (const { uploadId, ...given } of items) {
      const { id } = given;
      const result: Result = { id, outcome: 'failed', notes: [] };
      const entry = { item: given, sent: this.digest(given), result };
      entries.push(entry);
      try {
        entry.item = parse(kind, { ...given, uploadId });
        const state = states.get(targetOf(id));
        const counterpart = earlier.has(id)
          ? undefined
          : await mover.counterpartOf?.(entry.item, prisma);
        const stored = state && this.digest(state);
        const verdict = verdictOn({ id, sent: entry.sent, stored, counterpart }, earlier.get(id));
        if (verdict.outcome !== 'unchanged') mover.check?.(entry.item);
        Object.assign(result, verdict);
      } catch (error) {
        fail(entry, error);
      }
    }
    return entries;
  }

  /** All at once, or if that is refused, one by one to find which is to blame. */
  private async write(
    kind: ImportKind,
    mover: RowMover<Entry['item']>,
    entries: Entry[],
    by: Requester,
  ): Promise<void> {
    const items = entries.map(({ item }) => item);
    const detail = { items: items.map((item) => ({ id: item.id, ...mover.detailOf(item) })) };
    try {
      await this.audit.change({ action: `${kind}.import`, actor: by.actor, detail }, async (tx) => {
        await mover.write(tx, items, by);
        await this.remember(tx, kind, entries, await mover.states(items.map(idOf), tx));
      });
      await mover.afterwards?.();
    } catch (error) {
      if (entries.length === 1) return fail(entries[0]!, error);
      for (const entry of entries) await this.write(kind, mover, [entry], by);
    }
  }

  private async save(
    kind: ImportKind,
    mover: ServiceMover<Entry['item']>,
    entry: Entry,
    by: Requester,
  ): Promise<void> {
    try {
      await mover.save(entry.item, by);
    } catch (error) {
      fail(entry, error);
      if (!(error instanceof Unfinished)) return;
      entry.sent = UNFINISHED;
    }
    const { prisma } = this.database;
    const states = await mover.states([entry.item.id], prisma);
    await prisma.$transaction((tx) => this.remember(tx, kind, [entry], states));
  }

  /** Nothing of it was written, so no later import may overwrite it. */
  private async link(kind: ImportKind, sent: string, result: Result, by: Requester): Promise<void> {
    const data = { kind, id: result.id, targetId: result.target!, sent, stored: '' };
    const detail = { items: [{ id: data.id, matched: data.targetId }] };
    await this.audit.change({ action: `${kind}.import`, actor: by.actor, detail }, (tx) =>
      tx.imported.create({ data }),
    );
  }

  private async remember(
    tx: Transaction,
    kind: ImportKind,
    entries: Entry[],
    states: State[],
  ): Promise<void> {
    const stateOf = byId(states);
    const data = entries.map(({ item: { id }, sent }) => {
      return { kind, id, targetId: id, sent, stored: this.digest(stateOf.get(id)) };
    });
    await tx.imported.deleteMany({ where: { kind, id: { in: data.map(idOf) } } });
    await tx.imported.createMany({ data });
  }

  /** Keyed, because a plain hash of valves would let a guess at their secrets be tested. */
  private digest(value: unknown): string {
    return this.vault.derive(`import ${JSON.stringify(value)}`).slice(0, 32);
  }
}

function parse(kind: ImportKind, given: unknown): Entry['item'] {
  const { data, error } = itemForms[kind].safeParse(given);
  if (data) return data;
  const problems = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new UnprocessableEntityException(problems.slice(0, 3).join('; '));
}

/** An outage is no fault of the item's, and ends the import. */
function fail({ result }: Entry, error: unknown): void {
  if (isOutage(error)) throw error;
  if (result.outcome === 'created') delete result.target;
  result.outcome = 'failed';
  if (error instanceof Unfinished) result.notes.push(error.message);
  else if (failedWith(error, 'duplicate')) result.notes.push('Another has its id or its address.');
  else result.notes.push(describeError(error).body.detail);
}

const idOf = ({ id }: State): string => id;

function byId<Row extends State>(rows: Row[]): Map<string, Row> {
  return new Map(rows.map((row) => [row.id, row]));
}
