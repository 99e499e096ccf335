import type { ImportKind, Proposal, Result } from '@penstock/api/imports';

import { print, printTable, remark } from '../output.ts';
import type { LostFilter } from './filters.ts';

const OUTCOMES = ['created', 'updated', 'unchanged', 'matched', 'kept', 'failed'] as const;
const PROGRESS_MS = 3000;

interface Proposed {
  kind: ImportKind;
  id: string;
  policy: Proposal;
  approved: boolean;
}

/** Prints each item that needs a look as it comes, and keeps only counts. */
export class Report {
  readonly proposals: Proposed[] = [];
  private readonly counts: Record<string, Partial<Record<Result['outcome'], number>>> = {};
  private readonly unmoved: Record<string, number> = {};
  private readonly warnings: string[] = [];
  private readonly lostFilters: LostFilter[] = [];
  private remarkedAt = Date.now();

  constructor(private readonly options: { json?: boolean; dryRun?: boolean }) {}

  add(kind: ImportKind | 'proposal', name: string, result: Omit<Result, 'id'>): void {
    const { outcome, notes, proposal: policy } = result;
    const counts = (this.counts[kind] ??= {});
    counts[outcome] = (counts[outcome] ?? 0) + 1;
    if (policy)
      this.proposals.push({ kind: kind as ImportKind, id: name, policy, approved: false });
    if (notes.length === 0) return;
    if (this.options.json) console.log(JSON.stringify({ kind, name, outcome, notes }));
    else print(spelled(kind), name, outcome === 'failed' ? 'FAILED' : outcome, notes.join(' '));
  }

  warn(warning: string): void {
    this.warnings.push(warning);
  }

  loseFilter(filter: LostFilter): void {
    this.lostFilters.push(filter);
  }

  /** For what Penstock has no place for. */
  leaveBehind(what: string, count = 1): void {
    if (count > 0) this.unmoved[what] = (this.unmoved[what] ?? 0) + count;
  }

  progress(kind: ImportKind, done: number, total?: number): void {
    if (Date.now() - this.remarkedAt < PROGRESS_MS) return;
    this.remarkedAt = Date.now();
    remark(`${spelled(kind)}: ${done}${total ? ` of ${total}` : ''}…`);
  }

  /** Says whether nothing failed. */
  finish(): boolean {
    const { counts, unmoved, proposals, warnings, lostFilters, options } = this;
    const summary = {
      dry_run: options.dryRun ?? false,
      counts,
      left_behind: unmoved,
      proposals,
      warnings,
      lost_filters: lostFilters.map(({ id }) => id),
    };
    if (options.json) console.log(JSON.stringify(summary));
    else this.printSummary();
    return lostFilters.length === 0 && Object.values(counts).every(({ failed }) => !failed);
  }

  private printSummary(): void {
    const rows = Object.entries(this.counts).map(([kind, counts]) => [
      spelled(kind),
      ...OUTCOMES.map((outcome) => String(counts[outcome] ?? '-')),
    ]);
    print();
    printTable([['KIND', ...OUTCOMES.map((outcome) => outcome.toUpperCase())], ...rows]);

    const unmoved = Object.entries(this.unmoved).map(([what, count]) => [` ${count}`, what]);
    if (unmoved.length > 0) print('\nNot moved, since Penstock has no place for them:');
    printTable(unmoved);

    const lines = this.proposals.flatMap(({ id, policy, approved }) =>
      Object.entries(policy).map(([field, value]) => [
        ` ${id}`,
        `${field}: ${[value].flat().join(', ')}`,
        approved ? 'approved' : '',
      ]),
    );
    if (lines.length > 0) print('\nProposed policies:');
    printTable(lines);
    if (this.proposals.some(({ approved }) => !approved)) {
      print('To apply them, run this again with --approve, or --approve <plugin…> for some.');
    }
    for (const warning of this.warnings) print(`\nWarning: ${warning}`);
    if (this.lostFilters.length > 0) print(lossOf(this.lostFilters));
    if (this.options.dryRun) print('\nThis was a dry run: nothing has changed.');
  }
}

function lossOf(filters: LostFilter[]): string {
  return [
    '\nFILTERS THAT DO NOT RUN HERE:',
    ...filters.map(
      ({ id, isGlobal }) => ` ${id}, which covered ${isGlobal ? 'every model' : 'some models'}`,
    ),
    'Such models arrive switched off. Any that this import did not write answer unfiltered.',
    `Mend each and import again, or accept the loss with --without ${filters.map(({ id }) => id).join(' ')}`,
  ].join('\n');
}

function spelled(kind: string): string {
  return kind.replaceAll('_', ' ');
}
