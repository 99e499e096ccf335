import { randomUUID } from 'node:crypto';

import { type AuditLog, type Chain, ExportCursor, type SealedItem } from '@penstock/audit';
import {
  auditLogRecord,
  type OtlpClient,
  outputLogRecord,
  type Receipt,
  resourceOf,
} from '@penstock/audit-export';
import { log } from '@penstock/logging';
import { outputContext } from '@penstock/protocol';
import type { Vault } from '@penstock/secrets';

import { IDLE_MS } from './keep-running.ts';

const MAX_BATCH = 500;
const MAX_OUTPUT_BATCH = 100;
const MAX_BACK_OFF_MS = 10_000;
const MAX_RETRY_AFTER_MS = 3_600_000;
const REFUSAL = 'audit.export_refused';

export interface ExporterParts {
  chain: Chain;
  audit: AuditLog;
  vault: Vault;
  client: OtlpClient;
  stopping: AbortSignal;
}

/** Sends the chain to the collector, in order and at least once, and then plugins' output. */
export class Exporter {
  private readonly id = randomUUID();
  private readonly resource = resourceOf();
  private readonly cursor: ExportCursor;
  private batch = MAX_BATCH;
  private failures = 0;

  constructor(private readonly parts: ExporterParts) {
    this.cursor = new ExportCursor(parts.chain.database);
  }

  /** Sends one batch, and resolves to how long to wait before the next. */
  async step(): Promise<number> {
    const { chain, client, stopping } = this.parts;
    const position = await this.cursor.claim(this.id);
    if (position === undefined) return IDLE_MS;
    const items = await chain.after(position, this.batch);
    if (items.length === 0) return this.sendOutput();

    const wasFull = items.length === this.batch;
    const records = items.map((item) => auditLogRecord(item, this.resource));
    const pause = await this.settle(await client.send(records, stopping), position, items);
    return pause ?? (wasFull ? 0 : this.sendOutput());
  }

  async close(): Promise<void> {
    await this.cursor.release(this.id).catch(() => {});
    await this.parts.client.close();
  }

  /** Resolves to a pause, unless all went well. */
  private async settle(
    receipt: Receipt,
    from: number,
    items: SealedItem[],
  ): Promise<number | undefined> {
    const to = items.at(-1)!.sequence;
    if (receipt.kind === 'accepted') {
      if (receipt.warning)
        log.warn({ warning: receipt.warning }, 'The audit receiver has a warning');
      await this.cursor.advance(from, to);
      this.failures = 0;
      this.batch = Math.min(this.batch + 1, MAX_BATCH);
      return undefined;
    }
    const { kind, reason } = receipt;
    if (kind === 'too_large' && items.length > 1) {
      this.batch = Math.ceil(items.length / 2);
      return 0;
    }
    if (kind === 'retry') {
      if (this.failures === 0) log.warn({ reason }, 'The audit cannot be exported, and will wait');
      await this.cursor.complain(reason);
      return this.backOff(receipt.afterMs);
    }

    const count = (kind === 'rejected' && receipt.count) || items.length;
    const detail = { first_sequence: from + 1, last_sequence: to, count, reason };
    log.error(detail, 'The receiver did not take some audit records');
    // Or a receiver that takes nothing would keep the audit busy with its own refusals.
    if (items.some(({ action }) => action !== REFUSAL)) {
      await this.parts.audit.record({ action: REFUSAL, actor: null, detail }, 'failure');
    }
    await this.cursor.setAside(from, to, reason, kind === 'refused');
    return kind === 'refused' ? this.backOff() : 0;
  }

  /** Unlike the audit, output that the receiver will not take is dropped. */
  private async sendOutput(): Promise<number> {
    const { chain, client, vault, stopping } = this.parts;
    const { pluginLog } = chain.database.prisma;
    const unsent = { where: { exportedYet: false }, orderBy: { id: 'asc' } } as const;
    const lines = await pluginLog.findMany({ ...unsent, take: MAX_OUTPUT_BATCH });
    if (lines.length === 0) return IDLE_MS;

    const records = lines.map((line) => {
      const text = vault.open(line.sealedText, outputContext(line.kind, line.pluginId));
      return outputLogRecord(line, String(text), this.resource);
    });
    const receipt = await client.send(records, stopping);
    if (receipt.kind === 'retry') return this.backOff(receipt.afterMs);
    if (receipt.kind !== 'accepted')
      log.warn({ reason: receipt.reason }, "Dropped plugins' output");
    const sent = { id: { in: lines.map(({ id }) => id) } };
    await pluginLog.updateMany({ where: sent, data: { exportedYet: true } });
    return lines.length === MAX_OUTPUT_BATCH ? 0 : IDLE_MS;
  }

  private backOff(askedMs?: number): number {
    const ceiling = Math.min(IDLE_MS * 2 ** this.failures++, MAX_BACK_OFF_MS);
    return askedMs ? Math.min(askedMs, MAX_RETRY_AFTER_MS) : ceiling * (0.5 + Math.random() / 2);
  }
}
