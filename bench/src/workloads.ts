export type Pace = keyof typeof paces;
/** `filtered` adds the three filters in bench/plugins, and `tool` adds one tool call to those. */
export type Plugins = 'plain' | 'filtered' | 'tool';

export interface Workload {
  plugins: Plugins;
  /** Also the model's name. */
  pace: Pace | 'streams';
}

export const FILTERS = ['mask', 'shout', 'sign'];

export const paces = {
  paced: { clients: 64, chunks: 100, pauseMs: 20, minTurns: 1 },
  burst: { clients: 16, chunks: 100, pauseMs: 0, minTurns: 1 },
  // Short answers, so that a round has enough first tokens.
  single: { clients: 1, chunks: 3, pauseMs: 20, minTurns: 50 },
};
export const STREAM_PAUSE_MS = 100;
export const MODELS = [...Object.keys(paces), 'streams'];

/** Those with the same plugins are neighbours, so that one warm-up serves them all. */
export const workloads = {
  'plain-paced': { plugins: 'plain', pace: 'paced' },
  'plain-burst': { plugins: 'plain', pace: 'burst' },
  streams: { plugins: 'plain', pace: 'streams' },
  'filtered-paced': { plugins: 'filtered', pace: 'paced' },
  'filtered-burst': { plugins: 'filtered', pace: 'burst' },
  'filtered-single': { plugins: 'filtered', pace: 'single' },
  'tool-paced': { plugins: 'tool', pace: 'paced' },
} satisfies Record<string, Workload>;
export type WorkloadName = keyof typeof workloads;

/** What the model sends after its first chunk, which repeats what it was told. */
export function filler(chunks: number): string[] {
  return Array.from({ length: chunks - 1 }, (_, index) => ` word${index}`);
}

/** Milliseconds on a clock that all processes of the machine share. */
export function sharedClock(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

const HISTORY = Array.from({ length: 8 }, (_, index) => ({
  role: index % 2 === 0 ? 'user' : 'assistant',
  content: 'Water runs down the penstock and turns the wheel. '.repeat(10),
}));

/** Each turn has its own number, so a cached or crossed answer is a wrong one. */
export function messagesFor(turn: number): object[] {
  return [...HISTORY, { role: 'user', content: `turn ${turn} for 123.456.789-09` }];
}

/** Every plugin leaves a mark in the answer, so none can be skipped unnoticed. */
export function expectedAnswer(
  { plugins, hidesOutlet }: { plugins: Plugins; hidesOutlet?: boolean },
  turn: number,
  chunks: number,
): string {
  const rest = filler(chunks).join('');
  if (plugins === 'plain') return `turn ${turn} for 123.456.789-09${rest}`;
  const result = plugins === 'tool' ? ` twice is ${2 * turn}` : '';
  const streamed = `turn ${turn} for [cpf] (checked)${result}${rest}`.toUpperCase();
  return hidesOutlet ? streamed : `${streamed} -- signed`;
}
