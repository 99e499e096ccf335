import type { Result, Sent } from '@penstock/api/imports';
import type { PluginKind } from '@penstock/protocol';

import type { Server } from '../server.ts';
import type { Courier } from './courier.ts';
import { type LostFilter, lostFilters } from './filters.ts';
import { type Note, type Row, rowsOf } from './open-webui/rows.ts';
import type { Report } from './report.ts';

export const PLUGIN_KINDS = ['tool', 'function'] as const;

interface Source {
  rows(kind: PluginKind): Promise<Row[]> | Row[];
  itemOf(kind: PluginKind, row: Row, note: Note): Promise<Sent<PluginKind>> | Sent<PluginKind>;
}

/** Moves plugins, from whichever source, and knows what became of them. */
export class Plugins {
  lostFilters: LostFilter[] = [];
  private readonly results: Record<PluginKind, Result[]> = { tool: [], function: [] };

  /** `without` are the filters whose loss the operator accepts. */
  constructor(
    private readonly server: Server,
    private readonly courier: Courier,
    private readonly report: Report,
    private readonly without: string[] = [],
  ) {}

  async move(source: Source): Promise<void> {
    for (const kind of PLUGIN_KINDS) {
      await this.courier.send(
        kind,
        rowsOf(await source.rows(kind)),
        (row, note) => source.itemOf(kind, row, note),
        (result) => this.results[kind].push(result),
      );
    }
    const present = await this.server.get<Row[]>('/api/v1/functions/');
    const lost = lostFilters(await source.rows('function'), this.results.function, present);
    this.lostFilters = lost.filter(({ id }) => !this.without.includes(id));
    for (const filter of this.lostFilters) this.report.loseFilter(filter);
  }

  hasMoved(kind: PluginKind, id: string): boolean {
    return this.results[kind].some(
      (one) => one.id === id && one.target && one.outcome !== 'failed',
    );
  }
}
