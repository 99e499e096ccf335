/** Starts one plugin's process. It needs no environment variables, and a socket as descriptor 3. */
export interface HostCommand {
  command: string;
  args: string[];
  /** What the sandbox must let it read: the host's code and its packages. */
  readable: string[];
}

export interface BuildStep {
  /** Hears each line of progress. */
  report: (line: string) => void;
  signal?: AbortSignal;
}

/** Gives a lock's text. It is called only if the lock must be installed. */
export type FetchLock = (hash: string) => Promise<string>;

/** What it takes to run the plugins of one language. */
export interface Toolchain {
  /** Resolves requirements into a lock, and proves that it installs. Null: none is needed. */
  build(requirements: string[], step: BuildStep): Promise<string | null>;
  /** How to start a plugin that has this lock, and this much memory. */
  hostFor(hash: string | null, fetchLock: FetchLock, memoryMb: number): Promise<HostCommand>;
  close(): Promise<void>;
}
