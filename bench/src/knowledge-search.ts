// How long ingestion and search take through the API, in a large knowledge base.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import type { Client, Topology } from '@penstock/testing/standalone';

import { openPenstock } from './harness.ts';
import { median } from './statistics.ts';

const FILES = 100;
/** Each is one passage. */
const PARAGRAPHS = 1000;
const PARAGRAPH_LENGTH = 800;
const VOCABULARY = 50_000;
const REPEATS = 7;

/** Made-up words by their rank. As in real text, the nth is about n times rarer than the first. */
const latin = (rank: number): string => `${(rank * 7919).toString(36)}a `;
const chinese = (rank: number): string =>
  String.fromCodePoint(0x5000 + (rank % 3001), 0x5000 + ((rank * 31) % 2999));

const QUERIES = {
  'a rare word': latin(40_000),
  'the commonest word': latin(1),
  'a question of eight words, common and rare': [1, 3, 10, 50, 200, 900, 5000, 30_000]
    .map(latin)
    .join(''),
  'the 32 commonest words': Array.from({ length: 32 }, (_, at) => latin(at + 1)).join(''),
  'a Chinese question of five words': [2, 40, 300, 2000, 9000].map(chinese).join(''),
};

export async function measureKnowledgeSearch(topology: Topology): Promise<void> {
  const penstock = await openPenstock({ topology });
  try {
    const { admin } = penstock;
    const start = performance.now();
    const [large, small] = [await fill(admin, FILES), await fill(admin, 1)];
    const seconds = ((performance.now() - start) / 1000).toFixed(0);
    console.log(
      `${topology}: ${large.passages + small.passages} passages uploaded and ingested in ${seconds} s`,
    );
    for (const [name, query] of Object.entries(QUERIES))
      await timeSearch(admin, large.id, query, name);
    await timeSearch(
      admin,
      small.id,
      Object.values(QUERIES)[2]!,
      'the eight words, in a base of 1% of them',
    );
  } finally {
    await penstock.close();
  }
}

async function fill(admin: Client, count: number): Promise<{ id: string; passages: number }> {
  const { id } = await admin.post<{ id: string }>('/api/v1/knowledge/create', { name: 'Bench' });
  const path = `/api/v1/knowledge/${id}`;
  for (let file = 0; file < count; file++) {
    const upload = await admin.upload(`${file}.txt`, textOf(file));
    await admin.post(`${path}/file/add`, { file_id: (upload.body as { id: string }).id });
  }
  while ((await admin.get<unknown[]>(`${path}/files/pending`)).length > 0) await sleep(1000);
  const { files } = await admin.get<{ files: { data: { passages: number } }[] }>(path);
  return { id, passages: files.reduce((sum, { data }) => sum + data.passages, 0) };
}

/** One file in five is Chinese. */
function textOf(file: number): string {
  const word = file % 5 === 4 ? chinese : latin;
  let state = (file + 1) * 48_271;
  const random = (): number => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  return Array.from({ length: PARAGRAPHS }, () => {
    let paragraph = '';
    while (paragraph.length < PARAGRAPH_LENGTH)
      paragraph += word(Math.floor(VOCABULARY ** random()));
    return paragraph;
  }).join('\n\n');
}

async function timeSearch(admin: Client, id: string, query: string, name: string): Promise<void> {
  const times: number[] = [];
  while (times.length < REPEATS) {
    const start = performance.now();
    const form = { collection_names: [id], query };
    const found = await admin.post<{ documents: [string[]] }>(
      '/api/v1/retrieval/query/collection',
      form,
    );
    times.push(performance.now() - start);
    assert.equal(found.documents[0].length, 5, `Too little was found for ${name}.`);
  }
  const [usual, worst] = [median(times), Math.max(...times)].map((ms) => ms.toFixed(0));
  console.log(`median ${usual} ms, worst ${worst} ms: ${name}`);
}
