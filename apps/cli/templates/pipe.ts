/**
 * title: Pipe
 * description: A model that repeats what it is told.
 * version: 0.1.0
 */
import { definePipe, textOf, z } from '@penstock/sdk';

export default definePipe({
  valves: z.object({
    opening: z.string().default('You said: ').describe('How each answer begins.'),
  }),

  async *pipe({ messages }, { valves }) {
    yield valves.opening;
    yield textOf(messages.at(-1));
  },
});
