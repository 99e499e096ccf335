import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import type { OtlpReceiver, Penstock } from '@penstock/testing/standalone';

const CATCH_UP_MS = 180_000;

/** What has reached the audit's receiver, to be compared with what the plugins saw. */
export class Siem {
  /** As `<trace> <hook>`, which is also what the plugins tell the witness. */
  private readonly received = new Set<string>();
  private readonly sequences = new Set<number>();

  constructor(readonly receiver: OtlpReceiver) {
    receiver.judge = (records) => {
      receiver.records.length = 0;
      for (const { traceId, body } of records.filter(({ scope }) => scope === 'penstock.audit')) {
        const event = body as { metadata: { sequence: number }; unmapped: { hook?: string } };
        this.received.add(`${traceId} ${event.unmapped.hook}`);
        this.sequences.add(event.metadata.sequence);
      }
      return undefined;
    };
  }

  async check({ admin, witness: { heard } }: Penstock): Promise<string> {
    assert.ok(heard.length > 0, 'No plugin reported an invocation.');
    assert.equal(new Set(heard).size, heard.length, 'An invocation ran twice.');
    assert.deepEqual(await this.unrecorded(heard), [], 'Invocations have no record.');
    const last = [...this.sequences].reduce((highest, each) => Math.max(highest, each));
    assert.equal(this.sequences.size, last, 'The sequence has a gap.');
    const verdict = await admin.get<{ ok: boolean }>('/api/v1/audit/verify');
    assert.ok(verdict.ok, `The chain is broken: ${JSON.stringify(verdict)}`);
    return `Plugins saw ${heard.length} invocations, each once. The receiver has a record of each, among ${last} with no gap, and the chain verifies`;
  }

  private async unrecorded(invocations: string[]): Promise<string[]> {
    const end = Date.now() + CATCH_UP_MS;
    let missing = invocations;
    while (missing.length > 0 && Date.now() < end) {
      await sleep(500);
      missing = missing.filter((each) => !this.received.has(each));
    }
    return missing;
  }
}
