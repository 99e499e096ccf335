export * from './memories.module.ts';
export * from './memories.ts';
export * from './memory-forms.ts';
export * from './memory-search.ts';
export * from './memory-views.ts';
