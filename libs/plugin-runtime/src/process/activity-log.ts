import type { Readable } from 'node:stream';

import { log } from '@penstock/logging';
import { type Activity, MAX_ACTIVITIES_PER_REPORT, type PluginBinding } from '@penstock/protocol';
import type { Connection } from '@penstock/sandbox';
import { type Scrubber, scrubber } from '@penstock/secrets';
import { LRUCache } from 'lru-cache';

import type { Reporter } from '../reporter.ts';
import { readLines } from './lines.ts';

const MAX_LINE_BYTES = 16_384;
const LINES_PER_WINDOW = 200;
const WINDOW_MS = 10_000;
const SECRETS_REMEMBERED = 4096;
const REPORT_MS = 250;
const MAX_DESTINATIONS_PER_REPORT = MAX_ACTIVITIES_PER_REPORT / 2;

type Attempts = Extract<Activity, { type: 'connection' }>;

/** What a plugin's process prints and where it connects: scrubbed, bounded, and sent to the API. */
export class ActivityLog {
  /** The turn to which activity is put down. */
  turn: string | null = null;
  /** The grant that the latest refused connection lacked. */
  lastRefused?: string;
  private readonly secrets = new LRUCache<string, true>({ max: SECRETS_REMEMBERED });
  private readonly connections = new Map<string, Attempts>();
  private others: Activity[] = [];
  private scrub?: Scrubber;
  private timer?: NodeJS.Timeout;
  private windowEnd = 0;
  private linesInWindow = 0;

  constructor(
    private readonly plugin: PluginBinding,
    private readonly reporter: Reporter,
  ) {
    this.conceal(plugin.secrets);
  }

  /** Output cannot be traced to a session, so every user's secrets are kept from all of it. */
  conceal(secrets: string[]): void {
    for (const secret of secrets) {
      if (this.secrets.get(secret)) continue;
      this.secrets.set(secret, true);
      this.scrub = undefined;
    }
  }

  capture(stream: Readable): void {
    readLines(stream, {
      maxBytes: MAX_LINE_BYTES,
      onLine: (line) => this.print(line),
      onOverflow: () => this.print('[a line that was too long]'),
    });
  }

  print(text: string): void {
    if (performance.now() > this.windowEnd) {
      this.windowEnd = performance.now() + WINDOW_MS;
      this.linesInWindow = 0;
    }
    this.linesInWindow++;
    if (this.linesInWindow < LINES_PER_WINDOW) this.output(this.scrubbed(text));
    if (this.linesInWindow === LINES_PER_WINDOW)
      this.output('[too much output: lines are dropped]');
  }

  /** Repeats are counted, and so are destinations beyond what one report can hold. */
  connection(attempt: Connection): void {
    const isFlood = this.connections.size >= MAX_DESTINATIONS_PER_REPORT;
    const { host, port, allowed, grant } = isFlood
      ? { ...attempt, host: '*', port: 0, grant: '' }
      : attempt;
    const key = JSON.stringify([host, port, allowed, isFlood || this.turn]);
    const known = this.connections.get(key);
    if (known) known.count++;
    else
      this.connections.set(key, {
        type: 'connection',
        ...this.stamp(),
        host,
        port,
        allowed,
        grant,
        count: 1,
      });
    if (!allowed) this.lastRefused = attempt.grant;
    if (!known && !allowed) this.print(`[refused: the policy's egress does not grant ${grant}]`);
  }

  killed(limit: string): void {
    this.others.push({ type: 'killed', ...this.stamp(), limit });
  }

  readonly flush = (): void => {
    clearTimeout(this.timer);
    this.timer = undefined;
    const activities = [...this.connections.values(), ...this.others.splice(0)];
    this.connections.clear();
    const { kind, id, hash, ticket } = this.plugin;
    if (activities.length > 0) this.reporter.send({ kind, id, hash, ticket, activities });
  };

  private output(text: string): void {
    const { kind, id } = this.plugin;
    // It can quote users, so by default only the encrypted copy is kept.
    log.debug({ kind, plugin_id: id, turn_id: this.turn ?? undefined, text }, 'Plugin output');
    this.others.push({ type: 'output', ...this.stamp(), text });
  }

  /** Also sees to it that a report is due. */
  private stamp(): Pick<Activity, 'time' | 'turn'> {
    this.timer ??= setTimeout(this.flush, REPORT_MS);
    return { time: new Date().toISOString(), turn: this.turn };
  }

  private scrubbed<Value>(value: Value): Value {
    // A secret of several lines, such as a private key, arrives a line at a time.
    this.scrub ??= scrubber([...this.secrets.keys()].flatMap((s) => [s, ...s.split(/\r?\n/)]));
    return this.scrub(value);
  }
}
