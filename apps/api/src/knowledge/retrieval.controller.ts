import { Body, Controller, Get, Post } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { Fault } from '@penstock/protocol';

import { Returns } from '../http/returns.ts';
import { CurrentActor, CurrentRequester, type Requester } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { Embeddings } from './embeddings.ts';
import { KnowledgeFiles } from './knowledge-files.ts';
import {
  type EmbeddingForm,
  embeddingForm,
  type SearchForm,
  searchForm,
} from './knowledge-forms.ts';
import { type SearchResult, searchResult, searchView } from './knowledge-views.ts';
import { Retrieval } from './retrieval.ts';

@Controller('api/v1/retrieval')
@Permit('admin')
export class RetrievalController {
  constructor(
    private readonly retrieval: Retrieval,
    private readonly embeddings: Embeddings,
    private readonly files: KnowledgeFiles,
    private readonly audit: AuditLog,
  ) {}

  @Post('query/collection')
  @Permit('user')
  @Returns(searchView)
  search(
    @Body({ schema: searchForm }) { collection_names: knowledgeIds, query, k }: SearchForm,
    @CurrentRequester() { caller, actor }: Requester,
  ): Promise<SearchResult> {
    const detail = { knowledge_ids: knowledgeIds };
    return this.audit.attempt({ action: 'knowledge.search', actor, detail }, async () => {
      const scope = await this.retrieval.scopeOf(caller, { knowledgeIds });
      const closed = knowledgeIds.find((id) => !scope.knowledgeIds.includes(id));
      if (closed) {
        throw new Fault('forbidden', `You have no knowledge base with the id "${closed}".`, {
          status: 404,
        });
      }
      return searchResult(await this.retrieval.search(scope, query, k ?? 5, { actor }));
    });
  }

  @Get('embedding')
  @Returns(embeddingForm)
  async embedding(): Promise<EmbeddingForm> {
    return { RAG_EMBEDDING_MODEL: (await this.embeddings.choice()).model };
  }

  @Post('embedding/update')
  @Returns(embeddingForm)
  async chooseEmbedding(
    @Body({ schema: embeddingForm }) form: EmbeddingForm,
    @CurrentActor() actor: Actor,
  ): Promise<EmbeddingForm> {
    await this.embeddings.choose(form.RAG_EMBEDDING_MODEL, actor);
    await this.files.wakeJob();
    return this.embedding();
  }
}
