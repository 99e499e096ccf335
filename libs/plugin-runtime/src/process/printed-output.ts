import type { Readable } from 'node:stream';

import { log } from '@penstock/logging';
import type { PluginBinding } from '@penstock/protocol';
import { type Scrubber, scrubber } from '@penstock/secrets';
import { LRUCache } from 'lru-cache';

import { readLines } from './lines.ts';

const MAX_LINE_BYTES = 16_384;
const LINES_PER_WINDOW = 200;
const WINDOW_MS = 10_000;
const SECRETS_REMEMBERED = 4096;

/** What a plugin's process prints: scrubbed of secrets, bounded, and logged. */
export class PrintedOutput {
  private readonly secrets = new LRUCache<string, true>({ max: SECRETS_REMEMBERED });
  private scrub?: Scrubber;
  private windowEnd = 0;
  private linesInWindow = 0;

  constructor(private readonly plugin: Pick<PluginBinding, 'kind' | 'id'>) {}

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

  private print(line: string): void {
    if (performance.now() > this.windowEnd) {
      this.windowEnd = performance.now() + WINDOW_MS;
      this.linesInWindow = 0;
    }
    this.linesInWindow++;
    if (this.linesInWindow < LINES_PER_WINDOW) this.emit(this.scrubbed(line));
    if (this.linesInWindow === LINES_PER_WINDOW) this.emit('[too much output: lines are dropped]');
  }

  private scrubbed(line: string): string {
    // A secret of several lines, such as a private key, arrives a line at a time.
    this.scrub ??= scrubber([...this.secrets.keys()].flatMap((s) => [s, ...s.split(/\r?\n/)]));
    return this.scrub(line);
  }

  private emit(text: string): void {
    log.info({ kind: this.plugin.kind, plugin_id: this.plugin.id, text }, 'Plugin output');
  }
}
