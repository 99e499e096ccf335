import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Bus } from '@penstock/bus';
import { DEFAULT_POOL, ingestionService } from '@penstock/protocol';

import { ALL_USERS } from '../access/index.ts';
import { Files, Uploads } from '../files/index.ts';
import { Embeddings } from './embeddings.ts';

/** Does the two steps of an ingestion that take a worker. */
@Injectable()
export class IngestionServer implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly files: Files,
    private readonly uploads: Uploads,
    private readonly embeddings: Embeddings,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.bus.listen(ingestionService, DEFAULT_POOL, (session) =>
      session.serve({
        extract: async ({ file: id }) => {
          const file = await this.files.find(ALL_USERS, id);
          if (file) await this.uploads.extractText(file, { retried: true });
          return null;
        },
        embed: ({ knowledge, file, texts }, { signal }) => {
          const detail = { knowledge_id: knowledge, file_id: file };
          return this.embeddings.of(texts, { actor: null, detail, signal });
        },
      }),
    );
  }
}
