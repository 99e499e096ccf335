export type Pace = 'paced' | 'burst';
/** `filtered` adds the three filters in bench/plugins, and `tool` adds one tool call to those. */
export type Plugins = 'plain' | 'filtered' | 'tool';

export interface Workload {
  plugins: Plugins;
  pace: Pace;
}

export const CHUNKS = 100;
export const paces = {
  paced: { clients: 64, pauseMs: 20 },
  burst: { clients: 16, pauseMs: 0 },
};

export const workloads = {
  'plain-paced': { plugins: 'plain', pace: 'paced' },
  'filtered-paced': { plugins: 'filtered', pace: 'paced' },
  'tool-paced': { plugins: 'tool', pace: 'paced' },
  'plain-burst': { plugins: 'plain', pace: 'burst' },
  'filtered-burst': { plugins: 'filtered', pace: 'burst' },
} satisfies Record<string, Workload>;
export type WorkloadName = keyof typeof workloads;

/** What the model sends after its first chunk, which repeats what it was told. */
export const FILLER = Array.from({ length: CHUNKS - 1 }, (_, index) => ` word${index}`);

const HISTORY = Array.from({ length: 8 }, (_, index) => ({
  role: index % 2 === 0 ? 'user' : 'assistant',
  content: 'Water runs down the penstock and turns the wheel. '.repeat(10),
}));

/** Each turn has its own number, so a cached or crossed answer is a wrong one. */
export function messagesFor(turn: number): object[] {
  return [...HISTORY, { role: 'user', content: `turn ${turn} for 123.456.789-09` }];
}

/** Every plugin leaves a mark in the answer, so none can be skipped unnoticed. */
export function expectedAnswer(plugins: Plugins, turn: number): string {
  const filler = FILLER.join('');
  if (plugins === 'plain') return `turn ${turn} for 123.456.789-09${filler}`;
  const result = plugins === 'tool' ? ` twice is ${2 * turn}` : '';
  return `${`turn ${turn} for [cpf] (checked)${result}${filler}`.toUpperCase()} -- signed`;
}
