import { z } from 'zod';

import { sharingFields } from '../access/index.ts';

const fields = {
  name: z.string().trim().min(1).max(256),
  content: z.string(),
  meta: z.record(z.string(), z.json()).nullish(),
  ...sharingFields,
};

export const newPluginForm = z.object({ id: z.string(), ...fields });
export type NewPluginForm = z.infer<typeof newPluginForm>;

export const pluginChanges = z.object(fields).partial();
export type PluginChanges = z.infer<typeof pluginChanges>;

export const exportOptions = z.object({ include_valves: z.stringbool().default(false) });
export type ExportOptions = z.infer<typeof exportOptions>;
