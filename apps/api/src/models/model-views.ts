import { z } from 'zod';

import { offerView } from '../plugins/offers.ts';

/** Its other fields are the provider's. */
const modelView = z.looseObject({
  id: z.string(),
  name: z.string(),
  pipe: z.object({ type: z.string() }).optional(),
  has_user_valves: z.boolean().optional(),
  info: z
    .looseObject({
      base_model_id: z.string().nullable(),
      meta: z.looseObject({ toolIds: z.array(z.string()).nullish() }),
    })
    .optional()
    .describe('Its preset.'),
  actions: z.array(offerView),
  filters: z
    .array(offerView.extend({ default_on: z.boolean() }))
    .describe('Those that a request may switch.'),
});
export type ModelView = z.infer<typeof modelView>;

export const modelListView = z.object({ object: z.literal('list'), data: z.array(modelView) });
export type ModelListView = z.infer<typeof modelListView>;
