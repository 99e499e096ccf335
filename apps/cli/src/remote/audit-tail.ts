import { setTimeout as sleep } from 'node:timers/promises';

import type { AuditItem } from '@penstock/audit';

import { print } from './output.ts';
import type { Server } from './server.ts';

const POLL_MS = 1000;
/** A record's time is when it began, and it is stored a little later. */
const LATENESS_MS = 30_000;

export interface TailOptions {
  lines: string;
  follow?: boolean;
  json?: boolean;
  email?: string;
  plugin?: string;
  turn?: string;
  action?: string;
  outcome?: string;
}

type Page = { items: AuditItem[]; next: string | null };

/** When following, a record appears as `started`, and again with its outcome if that comes soon. */
export async function tailAudit(server: Server, options: TailOptions): Promise<boolean> {
  const { email, plugin, turn, action, outcome } = options;
  const search = (more: Record<string, string | undefined>): Promise<Page> => {
    const fields = Object.entries({
      email,
      plugin_id: plugin,
      turn_id: turn,
      action,
      outcome,
      ...more,
    });
    const query = new URLSearchParams(
      fields.filter((field): field is [string, string] => !!field[1]),
    );
    return server.get(`/api/v1/audit?${query.toString()}`);
  };

  let { items } = await search({ limit: options.lines });
  const firstId = items.at(-1)?.id ?? '';
  let shown = new Set<string>();
  for (;;) {
    for (const item of items.toReversed()) {
      if (item.id >= firstId && !shown.has(keyOf(item))) show(item, options);
    }
    if (!options.follow) return true;
    shown = new Set(items.map(keyOf));
    await sleep(POLL_MS);

    const since = items[0] && new Date(Date.parse(items[0].time) - LATENESS_MS).toISOString();
    let page = await search({ since, limit: '1000' });
    for (items = page.items; page.next; items.push(...page.items)) {
      page = await search({ since, limit: '1000', cursor: page.next });
    }
  }
}

function keyOf({ id, outcome }: AuditItem): string {
  return `${id} ${outcome}`;
}

function show(item: AuditItem, { json }: TailOptions): void {
  const { time, outcome, action, actor, plugin_id: plugin, hook } = item;
  if (json) print(JSON.stringify(item));
  else print(time, outcome.padEnd(9), action, plugin, hook?.replaceAll('\n', ' '), actor?.email);
}
