export * from './full-text.ts';
export * from './ingestion.ts';
export * from './passages.ts';
export * from './ranking.ts';
export type { Hit, SearchScope } from './scope.ts';
export * from './vectors.ts';
export { folded, keywordsOf } from './words.ts';
