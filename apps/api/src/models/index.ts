export { ModelDirectory } from './model-directory.ts';
export type { ModelTarget, PipelineTarget, ProviderTarget, Route } from './model-sources.ts';
export { ModelsModule } from './models.module.ts';
export type { ResolvedModel } from './resolved-model.ts';
export type { KnowledgeReference } from './model-forms.ts';
