export { type Base, KnowledgeBases } from './knowledge-bases.ts';
export { KnowledgeFiles } from './knowledge-files.ts';
export { baseRecord, entryRecord, hitMetadata, searchResult } from './knowledge-views.ts';
export { KnowledgeModule } from './knowledge.module.ts';
export { Retrieval } from './retrieval.ts';
