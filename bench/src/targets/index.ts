import { startDirect, startRelay } from './floor.ts';
import { startLiteLlm } from './litellm.ts';
import { startOpenWebUi } from './open-webui.ts';
import { startPenstock } from './penstock.ts';
import { startPortkey } from './portkey.ts';
import type { StartTarget } from './target.ts';

/** To measure another product, add it here. */
export const peers = {
  portkey: startPortkey,
  litellm: startLiteLlm,
  'open-webui': startOpenWebUi,
};

export const targets = {
  direct: startDirect,
  relay: startRelay,
  embedded: (modelUrl) => startPenstock('embedded', modelUrl),
  cluster: (modelUrl) => startPenstock('cluster', modelUrl),
  ...peers,
} satisfies Record<string, StartTarget>;
export type TargetName = keyof typeof targets;
