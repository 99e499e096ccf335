import { startDirect, startRelay } from './floor.ts';
import { startPenstock } from './penstock.ts';
import type { StartTarget } from './target.ts';

/** To measure another product, add it here. */
export const targets = {
  direct: startDirect,
  relay: startRelay,
  embedded: (modelUrl) => startPenstock('embedded', modelUrl),
  cluster: (modelUrl) => startPenstock('cluster', modelUrl),
} satisfies Record<string, StartTarget>;
export type TargetName = keyof typeof targets;
