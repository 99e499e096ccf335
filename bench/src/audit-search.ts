// How long a search of the audit takes through the API, in a large log.
import assert from 'node:assert/strict';

import type { Penstock } from '@penstock/testing/standalone';

import { openPenstock } from './harness.ts';
import { median } from './statistics.ts';

const RECORDS = 5_000_000;
const BATCH = 250_000;
const REPEATS = 5;
const START = Date.UTC(2020, 0, 1);
const RECORD_EVERY_MS = 6000;

/**
 * Five records a turn: two global filters, the model, and two of 200 tools. One service account takes
 * three turns in ten and never uses `plugin_0`; 10,000 people take the rest. Failures are rare, and
 * denials rarer.
 */
const FILL = `
  INSERT INTO audit_chain
    (id, time, action, actor, plugin_id, plugin_version, hook, turn_id, trace_id, outcome, duration_ms, detail, sequence, digest)
  SELECT
    (lpad(to_hex(ms), 12, '0') || '7' || left(md5(n::text), 3) || '8' || right(md5(n::text), 15))::uuid,
    to_timestamp(ms / 1000.0),
    (ARRAY['filter.run', 'filter.run', 'model.call', 'tool.run', 'tool.run'])[step + 1],
    jsonb_build_object('id', who, 'email', who || '@example.com', 'role', 'user', 'via', 'api_key', 'ip', '192.0.2.1'),
    CASE WHEN step < 2 THEN 'filter_' || step WHEN step = 2 THEN NULL
      ELSE 'plugin_' || greatest(abs(hashint8(n)) % 200, (who = 'service')::int) END,
    repeat(md5(step::text), 2), 'hook', 'turn-' || md5(turn::text), md5(turn::text),
    CASE WHEN n % 997 = 0 AND step > 2 THEN 'denied' WHEN n % 53 = 0 THEN 'failure' ELSE 'success' END,
    12.5, jsonb_build_object('input', jsonb_build_object('bytes', 4096, 'digest', md5(n::text))),
    1000000 + n, sha256(n::text::bytea)
  FROM generate_series($1::bigint, $2::bigint) AS n,
    LATERAL (SELECT n / 5 AS turn, (n % 5)::int AS step, ${START} + n * ${RECORD_EVERY_MS} AS ms) AS place,
    LATERAL (SELECT CASE WHEN turn % 10 < 3 THEN 'service' ELSE 'user_' || abs(hashint8(turn)) % 10000 END AS who) AS caller`;

const MIDDLE = 'since=2020-06-01&until=2020-06-08';
/** Each with whether it finds anything: a search that finds nothing cannot stop early. */
const SEARCHES = {
  '': true,
  'user_id=user_77': true,
  'user_id=service': true,
  'user_id=nobody': false,
  'email=user_78@example.com': true,
  'plugin_id=plugin_7': true,
  'plugin_id=filter_0': true,
  'turn_id=turn-202cb962ac59075b964b07152d234b70': true,
  'outcome=denied': true,
  'outcome=cancelled': false,
  [MIDDLE]: true,
  [`user_id=service&outcome=failure&${MIDDLE}`]: true,
  'user_id=user_79&plugin_id=filter_1': true,
  'user_id=service&plugin_id=plugin_0': false,
  'plugin_id=plugin_9&outcome=failure': true,
  'plugin_id=filter_0&outcome=denied': false,
};

export async function measureAuditSearch(): Promise<void> {
  const penstock = await openPenstock({ topology: 'cluster' });
  try {
    for (let first = 0; first < RECORDS; first += BATCH) {
      await penstock.sql(FILL, [first, first + BATCH - 1]);
    }
    await penstock.sql('VACUUM ANALYZE audit_chain');
    console.log(`A page of up to 100 among ${RECORDS.toLocaleString('en')} records`);
    for (const [query, finds] of Object.entries(SEARCHES)) {
      const times: number[] = [];
      while (times.length < REPEATS) times.push(await timeSearch(penstock, query, finds));
      const [usual, worst] = [median(times), Math.max(...times)].map((ms) => ms.toFixed(0));
      console.log(`median ${usual} ms, worst ${worst} ms: ${query || 'no filter'}`);
    }
  } finally {
    await penstock.close();
  }
}

async function timeSearch({ admin }: Penstock, query: string, finds: boolean): Promise<number> {
  const start = performance.now();
  const { items } = await admin.get<{ items: unknown[] }>(`/api/v1/audit?${query}`);
  assert.equal(items.length > 0, finds, `${query} found ${items.length} records.`);
  return performance.now() - start;
}
