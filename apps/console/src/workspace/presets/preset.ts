import type { Answer } from '../../api/client.ts';
import type { Model } from '../../chat/queries.ts';

type Stored = Answer<'get', '/api/v1/models/list'>['items'][number];

/** A preset, or a provider's model. `user_id` is absent until something is stored for it. */
export type Preset = Omit<Stored, 'user_id' | 'created_at' | 'updated_at' | 'access_control'> & {
  user_id?: string;
};

export function unsaved(
  fields: Pick<Preset, 'id' | 'name' | 'base_model_id'> & Partial<Preset>,
): Preset {
  return {
    meta: {},
    params: {},
    access_grants: [],
    is_active: true,
    write_access: true,
    ...fields,
  };
}

/** A provider's model is the likelier choice, so pipes go last. */
export function providersFirst(models: Model[]): Model[] {
  return models.toSorted((a, b) => Number(Boolean(a.pipe)) - Number(Boolean(b.pipe)));
}

/** A pipe's model has the pipe's id, or that and a dot. */
export function isOfPipe(model: { id: string }, pipe: { id: string }): boolean {
  return `${model.id}.`.startsWith(`${pipe.id}.`);
}
