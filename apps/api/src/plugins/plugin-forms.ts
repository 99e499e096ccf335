import { unwrapped } from '@penstock/plugin-source';
import { z } from 'zod';

import { sharingFields } from '../access/index.ts';

const fields = {
  name: z.string().trim().min(1).max(256),
  content: z.string(),
  meta: z.record(z.string(), z.json()).nullish(),
  ...sharingFields,
};

/** An entry of an export file can be posted as it is. */
export const newPluginForm = z.preprocess(unwrapped, z.object({ id: z.string(), ...fields }));
export type NewPluginForm = z.infer<typeof newPluginForm>;

export const pluginChanges = z.object(fields).partial();
export type PluginChanges = z.infer<typeof pluginChanges>;

export const exportOptions = z.object({ include_valves: z.stringbool().default(false) });
export type ExportOptions = z.infer<typeof exportOptions>;
