import { Module } from '@nestjs/common';

import { FilesModule } from '../files/index.ts';
import { ModelsModule } from '../models/index.ts';
import { Embeddings } from './embeddings.ts';
import { IngestionServer } from './ingestion-server.ts';
import { KnowledgeBases } from './knowledge-bases.ts';
import { KnowledgeFiles } from './knowledge-files.ts';
import { KnowledgeController } from './knowledge.controller.ts';
import { RetrievalController } from './retrieval.controller.ts';
import { Retrieval } from './retrieval.ts';

@Module({
  imports: [FilesModule, ModelsModule],
  controllers: [KnowledgeController, RetrievalController],
  providers: [KnowledgeBases, KnowledgeFiles, Embeddings, Retrieval, IngestionServer],
  exports: [KnowledgeBases, KnowledgeFiles, Retrieval],
})
export class KnowledgeModule {}
