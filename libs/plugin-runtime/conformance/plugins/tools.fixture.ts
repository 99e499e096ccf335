import { setTimeout as sleep } from 'node:timers/promises';

import { defineTools, type PluginEvent, secret, z } from '@penstock/sdk';

const cleanedUp: string[] = [];
const everyones: string[] = [];
const description = '';
const text = z.object({ text: z.string().default('') });

export default defineTools({
  valves: z.object({
    token: secret(),
    url: z
      .string()
      .startsWith('http', { error: ({ input }) => `${String(input)} is not HTTP` })
      .default('http://default'),
    retries: z.int().default(1),
    tags: z.array(z.string()).default([]),
  }),
  userValves: z.object({ units: z.string().default('metric') }),
  state: () => ({ notes: [] as string[], last: null as string | null }),
  tools: {
    search: {
      description: 'Finds things.',
      input: z.object({
        query: z.string().describe('What to look for'),
        limit: z.int().default(10),
        order: z.enum(['new', 'old']).default('new'),
      }),
      run: (input) => input,
    },
    echo: { description, input: text, run: (input) => input.text },
    give: { description, input: z.object({ value: z.unknown() }), run: ({ value }) => value },
    fail: {
      description,
      input: text,
      run(input) {
        throw new RangeError(input.text); // fails here
      },
    },
    settings: {
      description,
      run(_, { valves, userValves }) {
        valves.tags.push('read');
        return { ...valves, units: userValves.units };
      },
    },
    context: {
      description,
      async run(_, { id, user, model, metadata, conversation }) {
        return { id, user: user.id, model, metadata, body: await conversation() };
      },
    },
    edit: {
      description,
      run(_, { metadata }) {
        (metadata['files'] as unknown[]).push('added');
        metadata['local'] = (): void => {};
        delete metadata['features'];
      },
    },
    emit: {
      description,
      input: z.object({ event: z.custom<PluginEvent>() }),
      run: ({ event }, { emit }) => emit(event), // emits here
    },
    ask: {
      description,
      run: async (_, { ask }) => ({
        answer: await ask({ type: 'input', data: { title: 'Name?' } }),
      }),
    },
    sleep: {
      description,
      input: z.object({ key: z.string() }),
      async run({ key }, { emit, signal }) {
        try {
          await emit({ type: 'status' });
          await sleep(600_000, null, { signal });
        } finally {
          cleanedUp.push(key);
        }
      },
    },
    cleaned: { description, run: () => ({ keys: cleanedUp }) },
    note: {
      description,
      input: text,
      run(input, { state }) {
        state.last = input.text;
        state.notes.push(input.text);
        everyones.push(input.text);
      },
    },
    read: { description, run: (_, { state }) => ({ ...state, everyones }) },
  },
});
