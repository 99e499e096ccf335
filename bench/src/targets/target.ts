import type { Plugins } from '../workloads.ts';

/** How to ask a target for a turn. */
export interface Endpoint {
  /** The base URL of its OpenAI-compatible API. */
  url: string;
  token: string;
  /** Added to each request's body. */
  fields: object;
  /** The plugins that it really runs, which decide the answer that it must give. */
  plugins: Plugins;
}

/** A product under measurement, running and connected to the scripted model. */
export interface Target {
  /** Everything that it runs. Their descendants are counted too. */
  processes: { name: string; pid: number | undefined }[];
  /** Installs these plugins and no others. */
  prepare(plugins: Plugins): Promise<Endpoint>;
  close(): Promise<void>;
}

export type StartTarget = (modelUrl: string) => Promise<Target>;
