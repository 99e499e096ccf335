// Whether the audit loses anything while its receiver is away and services are killed.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

import { callTools, OtlpReceiver, type Penstock, say } from '@penstock/testing/standalone';

import { openPenstock, pluginSource } from '../harness.ts';

const TURNS = 20_000;
const CLIENTS = 16;
const OUTAGE_MS = 60_000;
const CATCH_UP_MS = 180_000;
const DEADLINE_MS = 30 * 60_000;

class Drill {
  private answered = 0;
  private failed = 0;
  private readonly deadline = AbortSignal.timeout(DEADLINE_MS);
  /** As `<trace> <hook>`, which is also what the plugins tell the witness. */
  private readonly received = new Set<string>();
  private readonly sequences = new Set<number>();

  constructor(
    private readonly penstock: Penstock,
    private readonly receiver: OtlpReceiver,
  ) {
    penstock.model.always(({ body }) => {
      penstock.model.requests.length = 0;
      const { messages, tools } = body as { messages: { content: string }[]; tools?: unknown };
      const text = messages[0]!.content;
      return tools && messages.length === 1
        ? callTools({ name: 'echo', arguments: { text } })
        : say(text);
    });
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

  async run(): Promise<string[]> {
    const { penstock, sequences } = this;
    await penstock.installFilter(pluginSource('tell_hooks'), { witnessed: true });
    const tool = await penstock.installTool(pluginSource('tell_calls'), { witnessed: true });
    const clients = Array.from({ length: CLIENTS }, (_, index) =>
      this.keepAsking({ stream: index % 2 === 0, tool_ids: index % 4 < 2 ? [tool.id] : [] }),
    );
    await Promise.all([this.loseReceiver(), this.killServices(), ...clients]);

    const { heard } = penstock.witness;
    assert.equal(new Set(heard).size, heard.length, 'An invocation ran twice.');
    assert.deepEqual(await this.unrecorded(heard), [], 'Invocations have no record.');
    const last = [...sequences].reduce((highest, each) => Math.max(highest, each));
    assert.equal(sequences.size, last, 'The sequence has a gap.');
    const verdict = await penstock.admin.get<{ ok: boolean }>('/api/v1/audit/verify');
    assert.ok(verdict.ok, `The chain is broken: ${JSON.stringify(verdict)}`);
    await this.askWithoutDatabase();
    return [
      `${this.answered} turns answered, and ${this.failed} attempts failed with the API`,
      `Plugins saw ${heard.length} invocations, each once, and the receiver has a record of each`,
      `It has records 1 to ${last} with no gap, and the chain verifies`,
      'With PostgreSQL down, no plugin ran',
    ];
  }

  private async keepAsking(fields: object): Promise<void> {
    while (this.answered < TURNS) {
      this.deadline.throwIfAborted();
      if (await this.ask(fields)) {
        this.answered++;
      } else {
        this.failed++;
        await sleep(500);
      }
    }
  }

  private async ask(fields: object): Promise<boolean> {
    const trace = randomBytes(16).toString('hex');
    const headers = { traceparent: `00-${trace}-${trace.slice(16)}-01` };
    const turn = this.penstock.admin.begin(trace, fields, { headers });
    if (await turn.ended) return false;
    assert.equal(turn.text, trace, 'A wrong answer.');
    return true;
  }

  private async loseReceiver(): Promise<void> {
    await this.reach(0.1);
    await this.receiver.goAway(OUTAGE_MS);
  }

  private async killServices(): Promise<void> {
    const victims = ['jobs', 'api', 'jobs', 'api'] as const;
    for (const [index, part] of victims.entries()) {
      await this.reach((index + 1) / (victims.length + 1));
      await this.penstock.kill(part);
      await this.penstock.start();
    }
  }

  private async reach(share: number): Promise<void> {
    while (this.answered < TURNS * share) await sleep(50, null, { signal: this.deadline });
  }

  private async unrecorded(invocations: string[]): Promise<string[]> {
    const end = Date.now() + CATCH_UP_MS;
    let missing = invocations;
    while (missing.length > 0 && Date.now() < end) {
      await sleep(1000);
      missing = missing.filter((each) => !this.received.has(each));
    }
    return missing;
  }

  private async askWithoutDatabase(): Promise<void> {
    await this.penstock.stop('postgres');
    this.penstock.witness.reset();
    const answers = await Promise.all(Array.from({ length: CLIENTS }, () => this.ask({})));
    assert.ok(!answers.includes(true), 'A turn was answered with no database.');
    assert.deepEqual(this.penstock.witness.heard, [], 'A plugin ran with no database.');
  }
}

export async function drillAuditOutage(): Promise<void> {
  const receiver = await OtlpReceiver.start();
  const penstock = await openPenstock({ topology: 'cluster', settings: receiver.settings });
  try {
    for (const line of await new Drill(penstock, receiver).run()) console.log(line);
  } finally {
    await penstock.close();
  }
}
