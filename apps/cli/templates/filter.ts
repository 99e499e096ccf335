/**
 * title: Filter
 * description: Gives the model an instruction with every request.
 * version: 0.1.0
 */
import { defineFilter, z } from '@penstock/sdk';

export default defineFilter({
  valves: z.object({
    priority: z.int().default(0).describe('Filters with lower numbers run first.'),
    instruction: z.string().default('Answer briefly.').describe('What to tell the model.'),
  }),

  inlet({ messages }, { valves }) {
    messages.unshift({ role: 'system', content: valves.instruction });
  },
});
