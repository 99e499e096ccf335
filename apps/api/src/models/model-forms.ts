import { z } from 'zod';

import { sharingFields } from '../access/index.ts';

const modelId = z.string().min(1).max(512);
const ids = z.array(z.string().max(512)).nullish();

/** Clients send whole records here, text and all, and everyone who may use the model could read them. */
const knowledgeReference = z.object({
  id: z.string().max(512).catch(''),
  type: z.enum(['collection', 'file', 'note']).catch('collection'),
  name: z.string().optional().catch(undefined),
});
export type KnowledgeReference = z.infer<typeof knowledgeReference>;

export const modelMeta = z
  .object({
    toolIds: ids,
    filterIds: ids,
    actionIds: ids,
    knowledge: z.array(knowledgeReference).max(1000).nullish(),
  })
  .catchall(z.json());
export const modelParams = z.object({ system: z.string().nullish() }).catchall(z.json());

export const modelChanges = z.object({
  id: modelId,
  base_model_id: modelId.or(z.literal('')).nullish(),
  name: z.string().trim().min(1).max(256).optional(),
  meta: modelMeta.nullish(),
  params: modelParams.nullish(),
  is_active: z.boolean().optional(),
  ...sharingFields,
});
export type ModelChanges = z.infer<typeof modelChanges>;

export const newModelForm = modelChanges.required({ name: true });
export type NewModelForm = z.infer<typeof newModelForm>;

export const importForm = z.object({ models: z.array(newModelForm).max(1000) });
export type ImportForm = z.infer<typeof importForm>;

export const modelReference = z.object({ id: modelId });
export type ModelReference = z.infer<typeof modelReference>;

export const modelAccessForm = modelReference.extend(sharingFields);
export type ModelAccessForm = z.infer<typeof modelAccessForm>;
