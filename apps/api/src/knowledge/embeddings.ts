import { Injectable } from '@nestjs/common';
import { type Actor, type AuditEvent, AuditLog } from '@penstock/audit';
import { Bus } from '@penstock/bus';
import { Database } from '@penstock/db';
import { createVectors, dropVectors, ingestAgain } from '@penstock/knowledge';
import { Fault, providerService } from '@penstock/protocol';
import { Vault } from '@penstock/secrets';

import { Evidence } from '../audit/evidence.ts';
import { StoredFields } from '../configuration/stored-fields.ts';
import { ModelDirectory } from '../models/index.ts';

/** On whose behalf texts are sent, for the audit. */
export type Occasion = Pick<AuditEvent, 'actor' | 'turnId' | 'detail'> & { signal?: AbortSignal };

interface Choice {
  /** Empty if none is chosen. */
  model: string;
  dimensions: number;
}

/** The embedding model: one of a connection's, called on a worker and on the record. */
@Injectable()
export class Embeddings {
  private readonly stored: StoredFields<Choice>;

  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
    private readonly bus: Bus,
    private readonly directory: ModelDirectory,
    private readonly evidence: Evidence,
    vault: Vault,
  ) {
    this.stored = new StoredFields('embedding', { model: '', dimensions: 0 }, vault);
  }

  choice(): Promise<Choice> {
    return this.stored.read(this.database.prisma);
  }

  /** Tries the model first. Vectors of two models cannot be compared, so all are made again. */
  async choose(model: string, actor: Actor): Promise<void> {
    const dimensions = model ? (await this.call(model, ['Penstock'], { actor }))[0]!.length : 0;
    const before = await this.choice();
    if (before.model === model && before.dimensions === dimensions) return;
    const detail = { embedding_model: model, dimensions };
    await this.audit.change({ action: 'knowledge.update_embedding', actor, detail }, async (tx) => {
      await this.stored.write(tx, { model, dimensions });
      await ingestAgain(tx, model ? {} : { status: { not: 'completed' } });
      await dropVectors(tx);
      if (model) await createVectors(tx, dimensions);
    });
  }

  /** Null where no model is chosen. */
  async of(texts: string[], occasion: Occasion): Promise<number[][] | null> {
    const { model, dimensions } = await this.choice();
    if (!model) return null;
    const vectors = await this.call(model, texts, occasion);
    if (vectors.every(({ length }) => length === dimensions)) return vectors;
    const message = `"${model}" no longer gives ${dimensions} dimensions. Choose the embedding model again.`;
    throw new Fault('invalid_request', message);
  }

  private call(id: string, texts: string[], { signal, ...event }: Occasion): Promise<number[][]> {
    const detail = {
      ...event.detail,
      model: id,
      texts: texts.length,
      input: this.evidence.of(texts),
    };
    return this.audit.attempt({ ...event, action: 'embedding.call', detail }, async () => {
      const { connection, model, pool } = await this.directory.providerModel(id);
      const session = this.bus.open(providerService, pool, {});
      return session
        .call('embed', { connection, model, input: texts }, { signal })
        .finally(() => session.close());
    });
  }
}
