import assert from 'node:assert/strict';
import { randomBytes, randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

import { callTools, type Client, pause, type Penstock, say } from '@penstock/testing/standalone';

import { pluginSource } from '../harness.ts';

const KINDS = ['streamed', 'whole', 'tool', 'pipe', 'saved'] as const;
type Kind = (typeof KINDS)[number];

const HUNG_AFTER_MS = 45_000;
const BACK_OFF_MS = 200;

/** Mixed turns. One may fail, but a wrong, unfiltered or hanging one ends the drill. */
export class Traffic {
  answered = 0;
  readonly failures: string[] = [];
  /** Those that the load balancer sends to. */
  readonly replicas: Set<Client>;
  private readonly savedAnswers = new Map<string, string>();
  private readonly questions = new Set<string>();
  /** The traces of turns whose tool gave its result. The model answers without it too. */
  private readonly echoed = new Set<string>();
  private running = true;

  private constructor(
    private readonly penstock: Penstock,
    thinkingMs: number,
  ) {
    this.replicas = new Set(penstock.deployment.urls.map((_, index) => penstock.admin.on(index)));
    penstock.model.always(({ body }) => {
      penstock.model.requests.length = 0;
      const { messages, tools } = body as { messages: { content: string }[]; tools?: unknown };
      const text = messages[0]!.content;
      this.questions.add(text.slice(32));
      if (messages[2]?.content.includes(text)) this.echoed.add(text.slice(0, 32));
      return tools && messages.length === 1
        ? callTools({ name: 'echo', arguments: { text } })
        : say(text, pause(thinkingMs), ' end');
    });
  }

  static async prepare(penstock: Penstock, thinkingMs: number): Promise<Traffic> {
    // `after`, so that text flows before the end and a stream can be cut.
    const policy = { outlet: 'after' } as const;
    await penstock.installFilter(pluginSource('tell_hooks'), { witnessed: true, policy });
    await penstock.installTool(pluginSource('tell_calls'), { id: 'echo', witnessed: true });
    await penstock.installPipe(pluginSource('tell_pipe'), { id: 'parrot', witnessed: true });
    return new Traffic(penstock, thinkingMs);
  }

  /** Keeps the clients asking for as long as `events` takes. */
  async during(clients: number, events: () => Promise<unknown>): Promise<void> {
    const keepAsking = async (_: unknown, index: number): Promise<void> => {
      for (let turn = index; this.running; turn++) {
        const replica = [...this.replicas][randomInt(this.replicas.size)]!;
        if (!(await this.ask(replica, KINDS[turn % KINDS.length]!))) await sleep(BACK_OFF_MS);
      }
    };
    this.running = true;
    const stop = (): boolean => (this.running = false);
    await Promise.all([...Array.from({ length: clients }, keepAsking), events().finally(stop)]);
  }

  /** Whether each replica answers a turn of each kind. */
  async isWhole(): Promise<boolean> {
    return (await this.askEachKind()).every(Boolean);
  }

  askEachKind(): Promise<boolean[]> {
    const replicas = [...this.replicas];
    return Promise.all(replicas.flatMap((replica) => KINDS.map((kind) => this.ask(replica, kind))));
  }

  async check(): Promise<string> {
    assert.deepEqual([...this.questions], [' masked'], 'The model saw an unfiltered question.');
    for (const [chat, content] of this.savedAnswers) {
      const saved = (await this.penstock.admin.answerIn(chat)) as { content: string } | undefined;
      assert.equal(saved?.content, content, 'An acknowledged answer was lost.');
    }
    return `${this.answered} turns were answered and ${this.failures.length} failed. None hung, skipped a filter or looked complete when cut, and all ${this.savedAnswers.size} saved answers are there`;
  }

  private async ask(replica: Client, kind: Kind): Promise<boolean> {
    const trace = randomBytes(16).toString('hex');
    const expected = `${trace} masked end signed`.toUpperCase();
    const chat = kind === 'saved' ? await replica.newChat().catch(() => null) : undefined;
    if (chat === null) return this.fail('A chat could not be created.');
    const fields = {
      stream: kind !== 'whole',
      chat_id: chat,
      ...(kind === 'tool' && { tool_ids: ['echo'] }),
      ...(kind === 'pipe' && { model: 'parrot' }),
    };
    const headers = { traceparent: `00-${trace}-${trace.slice(16)}-01` };
    const signal = AbortSignal.timeout(HUNG_AFTER_MS);
    const turn = replica.begin(`${trace} secret`, fields, { headers, signal });
    const error: unknown = await turn.ended;

    assert.ok(!signal.aborted, `A ${kind} turn hung.`);
    assert.ok(expected.startsWith(turn.text), `A ${kind} turn skipped a filter: ${turn.text}`);
    if (error instanceof Error && !turn.finishReason) return this.fail(`${kind}: ${error.message}`);
    assert.equal(turn.text, expected, `A cut ${kind} turn looked complete.`);
    if (kind === 'tool' && !this.echoed.delete(trace)) return this.fail('A tool gave no result.');
    if (chat) this.savedAnswers.set(chat, expected);
    this.answered++;
    return true;
  }

  private fail(reason: string): false {
    this.failures.push(reason);
    return false;
  }
}
