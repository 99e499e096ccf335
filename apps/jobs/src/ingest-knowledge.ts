import { setImmediate } from 'node:timers/promises';

import type { AuditLog } from '@penstock/audit';
import type { Bus, ClientSession } from '@penstock/bus';
import type { Database } from '@penstock/db';
import { Ingestion, passagesOf, SUPERSEDED, tidyIndex } from '@penstock/knowledge';
import { log } from '@penstock/logging';
import { DEFAULT_POOL, Fault, type FaultData, ingestionService } from '@penstock/protocol';

/** Text Embeddings Inference takes no more in one request, by default. */
const BATCH = 32;
const MAX_ATTEMPTS = 5;
const FIRST_RETRY_MS = 10_000;

interface Parts {
  database: Database;
  bus: Bus;
  audit: AuditLog;
}

/** Indexes pending files until there is none. Any number of these can run side by side. */
export async function ingestKnowledge(parts: Parts, stopping: AbortSignal): Promise<void> {
  let hasWorked = false;
  while (!stopping.aborted) {
    const ingestion = await Ingestion.next(parts.database);
    if (!ingestion) break;
    await attempt(ingestion, parts, stopping);
    hasWorked = true;
  }
  if (hasWorked) await tidyIndex(parts.database);
}

async function attempt(ingestion: Ingestion, parts: Parts, stopping: AbortSignal): Promise<void> {
  const { knowledgeId, fileId, attempts } = ingestion;
  const detail = { knowledge_id: knowledgeId, file_id: fileId };
  const api = parts.bus.open(ingestionService, DEFAULT_POOL, {});
  try {
    await parts.audit.attempt({ action: 'knowledge.ingest', actor: null, detail }, () =>
      index(ingestion, parts.database, api, stopping),
    );
    await ingestion.end({ status: 'completed', error: null });
  } catch (error) {
    if (stopping.aborted) return await ingestion.end({ attempts: attempts - 1, dueAt: new Date() });
    if (!(error instanceof Fault)) log.error({ err: error, ...detail }, 'Ingestion failed');
    const fault = Fault.from(error).data;
    const status = attempts < MAX_ATTEMPTS && mayPass(fault) ? 'pending' : 'failed';
    const dueAt = new Date(Date.now() + FIRST_RETRY_MS * 3 ** (attempts - 1));
    await ingestion.end({ status, error: fault.message, dueAt });
  } finally {
    api.close();
  }
}

/** All the words go in first, so that a file can be found even if its embedding fails. */
async function index(
  ingestion: Ingestion,
  { prisma }: Database,
  api: ClientSession<typeof ingestionService>,
  signal: AbortSignal,
): Promise<void> {
  const { knowledgeId: knowledge, fileId: file } = ingestion;
  const read = async (): Promise<{ name: string; text: string | null; error: string | null }> =>
    (await prisma.file.findUnique({ where: { id: file } })) ?? Promise.reject(SUPERSEDED);
  let { name, text, error } = await read();
  if (text === null) {
    await api.call('extract', { file }, { signal });
    ({ name, text, error } = await read());
  }

  await ingestion.clear();
  const passages = [...passagesOf(text ?? '')];
  if (passages.length === 0) throw new Fault('invalid_request', error ?? 'The file has no text.');
  const batches: { ids: bigint[]; texts: string[] }[] = [];
  for (let at = 0; at < passages.length; at += BATCH) {
    // The embedded database answers without a turn of the event loop.
    await setImmediate(undefined, { signal });
    const batch = passages.slice(at, at + BATCH);
    const ids = await ingestion.add(batch, at === 0 ? name : '');
    batches.push({ ids, texts: batch.map((passage) => passage.text) });
  }

  for (const { ids, texts } of batches) {
    const vectors = await api
      .call('embed', { knowledge, file, texts }, { signal })
      .catch(unembedded);
    if (!vectors) return;
    await ingestion.addVectors(ids, vectors);
  }
}

function unembedded(error: unknown): never {
  const { data } = Fault.from(error);
  throw Fault.of({
    ...data,
    message: `Its words can be searched, but not its meaning. ${data.message}`,
  });
}

/** Whether the same attempt might succeed later. */
function mayPass({ code, status = 500 }: FaultData): boolean {
  if (code === 'provider_error') return status === 429 || status >= 500;
  return code !== 'invalid_request' && code !== 'model_not_found';
}
