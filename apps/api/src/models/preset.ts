import type { Model } from '@penstock/db';
import { epochSeconds, type JsonObject, jsonObject } from '@penstock/protocol';
import { z } from 'zod';

import { type Grant, grant, may, sharingOf, sharingView } from '../access/index.ts';
import type { Caller } from '../identity/caller.ts';
import { modelMeta, modelParams } from './model-forms.ts';

/** A model of its own over a base model or, without a base, the settings of the model with its id. */
export interface Preset extends Omit<Model, 'meta' | 'params' | 'grants'> {
  meta: z.infer<typeof modelMeta>;
  params: JsonObject;
  grants: Grant[];
}

export function presetOf({ meta, params, grants, ...row }: Model): Preset {
  return {
    ...row,
    meta: modelMeta.parse(meta),
    params: modelParams.parse(params),
    grants: z.array(grant).parse(grants),
  };
}

const infoView = z.object({
  id: z.string(),
  user_id: z.string(),
  base_model_id: z.string().nullable(),
  name: z.string(),
  meta: modelMeta,
  is_active: z.boolean(),
  created_at: z.int(),
  updated_at: z.int(),
});

export const presetView = infoView.extend({
  ...sharingView.shape,
  params: jsonObject,
  write_access: z.boolean(),
});
export type PresetView = z.infer<typeof presetView>;

/** What anyone who may use the model learns of it. That does not include its system prompt. */
export function infoOf(preset: Preset): z.infer<typeof infoView> {
  return {
    id: preset.id,
    user_id: preset.userId,
    base_model_id: preset.baseModelId,
    name: preset.name,
    meta: preset.meta,
    is_active: preset.isActive,
    created_at: epochSeconds(preset.createdAt),
    updated_at: epochSeconds(preset.updatedAt),
  };
}

export function recordOf(preset: Preset, caller: Caller): PresetView {
  const mayWrite = may(caller, 'write', preset);
  return {
    ...infoOf(preset),
    ...sharingOf(preset.grants),
    params: mayWrite ? preset.params : {},
    write_access: mayWrite,
  };
}
