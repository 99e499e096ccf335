import { openAsBlob } from 'node:fs';

import { type ImportKind, type Result, type Sent, storableJson } from '@penstock/api/imports';
import { FormData } from 'undici';

import { Refusal, type Server } from '../server.ts';
import type { Upload } from './open-webui/content.ts';
import { type Note, type Row, type Rows, Unmovable } from './open-webui/rows.ts';
import type { Report } from './report.ts';

const BATCH_ITEMS = 100;
const BATCH_CHARACTERS = 2_000_000;
/** Each of these loads a plugin, which can take long, so progress shows after each. */
const SLOW = new Set<ImportKind>(['tool', 'function']);
/** A request that one item can be to blame for. Any other refusal ends the import. */
const ITEMS_FAULTS = new Set([400, 413, 422]);

type Item<Kind extends ImportKind> = Sent<Kind> & { upload?: Upload };

interface Parcel {
  name: string;
  item: { id: string };
  upload?: Upload;
  notes: string[];
}

/** Takes items to the server in batches, holding no more than one batch at a time. */
export class Courier {
  constructor(
    private readonly server: Server,
    private readonly report: Report,
    private readonly dryRun: boolean,
  ) {}

  /** `itemOf` may pass over a row, or throw `Unmovable`. `then` hears what became of each. */
  async send<Kind extends ImportKind, Source extends Row>(
    kind: Kind,
    { rows, count }: Rows<Source>,
    itemOf: (row: Source, note: Note) => Promise<Item<Kind> | undefined> | Item<Kind> | undefined,
    then: (result: Result) => void = () => {},
  ): Promise<void> {
    let [batch, size, read] = [[] as Parcel[], 0, 0];
    const settle = (name: string, result: Result, notes: string[] = []): void => {
      // The notes tell how it arrived, so they are untrue of what did not.
      const hasArrived = result.outcome !== 'kept' && result.outcome !== 'failed';
      this.report.add(kind, name, {
        ...result,
        notes: [...result.notes, ...(hasArrived ? notes : [])],
      });
      then(result);
    };
    const flush = async (): Promise<void> => {
      const results = await this.deliver(kind, batch);
      batch.forEach(({ name, notes }, at) => settle(name, results[at]!, notes));
      [batch, size] = [[], 0];
      this.report.progress(kind, read, count);
    };

    for await (const row of rows) {
      const [id, notes] = [String(row['id']), [] as string[]];
      const name = typeof row['email'] === 'string' ? row['email'] : id;
      read++;
      try {
        const mapped = await itemOf(row, (note) => void notes.push(note));
        if (!mapped) continue;
        const { upload, ...item } = mapped;
        batch.push({
          name: SLOW.has(kind) ? item.id : name,
          item: storableJson(item),
          upload,
          notes,
        });
        size += JSON.stringify(item).length;
      } catch (error) {
        if (!(error instanceof Unmovable)) throw error;
        settle(name, failure(id, error));
      }
      if (SLOW.has(kind) || batch.length === BATCH_ITEMS || size > BATCH_CHARACTERS) await flush();
    }
    await flush();
  }

  private async deliver(kind: ImportKind, parcels: Parcel[]): Promise<Result[]> {
    const items = parcels.map(({ item }) => item);
    if (kind !== 'file' || this.dryRun) return this.post(kind, items, this.dryRun);

    // Bytes are sent only for the files that the server lacks.
    const results = await this.post(kind, items, true);
    for (const [at, { item, upload }] of parcels.entries()) {
      const { outcome } = results[at]!;
      if (outcome === 'created') results[at] = await this.deliverFile(item, upload!);
      if (outcome === 'updated') results[at] = (await this.post(kind, [item], false))[0]!;
    }
    return results;
  }

  private async deliverFile(item: Parcel['item'], upload: Upload): Promise<Result> {
    const form = new FormData();
    form.set('file', await openAsBlob(upload.path, { type: upload.type }), upload.name);
    let uploadId;
    try {
      const path = `/api/v1/files/?process=${!upload.hasText}`;
      uploadId = (await this.server.post<{ id: string }>(path, form)).id;
    } catch (error) {
      return failure(item.id, blamedOnItem(error));
    }
    const [result] = await this.post('file', [{ ...item, uploadId } as Parcel['item']], false);
    if (result!.outcome !== 'created') await this.server.delete(`/api/v1/files/${uploadId}`);
    return result!;
  }

  private async post(kind: ImportKind, items: Parcel['item'][], dry: boolean): Promise<Result[]> {
    if (items.length === 0) return [];
    try {
      return await this.server.post('/api/v1/imports', { kind, items, dry_run: dry });
    } catch (error) {
      const refusal = blamedOnItem(error);
      if (items.length === 1) return [failure(items[0]!.id, refusal)];
      const results = [];
      for (const item of items) results.push(...(await this.post(kind, [item], dry)));
      return results;
    }
  }
}

function blamedOnItem(error: unknown): Refusal {
  if (error instanceof Refusal && ITEMS_FAULTS.has(error.status)) return error;
  throw error;
}

function failure(id: string, { message }: Error): Result {
  return { id, outcome: 'failed', notes: [message] };
}
