/**
 * title: Tool
 * description: Greets someone.
 * version: 0.1.0
 */
import { defineTools, z } from '@penstock/sdk';

export default defineTools({
  valves: z.object({ greeting: z.string().default('Hello').describe('The word to greet with.') }),
  tools: {
    greet: {
      description: 'Greet someone by name.',
      input: z.object({ name: z.string().describe('Who to greet.') }),
      async run({ name }, { valves, emit }) {
        await emit({ type: 'status', data: { description: `Greeting ${name}`, done: true } });
        return `${valves.greeting}, ${name}!`;
      },
    },
  },
});
