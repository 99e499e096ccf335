import type { Plugins, Workload } from '../workloads.ts';

/** Sends a chat request, passes on each piece of text as it arrives, and gives the whole answer. */
export type Ask = (
  request: { model: string; messages: object[] },
  onText: (text: string) => void,
  signal: AbortSignal,
) => Promise<string>;

export interface Endpoint {
  ask: Ask;
  /** The plugins that it really runs, which decide the answer that it must give. */
  plugins: Plugins;
  /** Its outlet runs, but the client does not get what that changes. */
  hidesOutlet?: boolean;
}

/** A product under measurement, running and connected to the scripted model. */
export interface Target {
  version?: string;
  /** Everything that it runs. Their descendants are counted too. */
  processes: { name: string; pid: number | undefined }[];
  /** Of unpaced turns. A JIT compiler needs thousands to reach a server's steady state. */
  warmUpSeconds: number;
  skips?(workload: Workload): boolean;
  /** Installs these plugins and no others. */
  prepare(plugins: Plugins): Promise<Endpoint>;
  close(): Promise<void>;
}

export type StartTarget = (modelUrl: string) => Promise<Target>;
