import type { Duplex, Readable, Writable } from 'node:stream';

export interface Sandbox {
  /** False under `PENSTOCK_SANDBOX=off`, where nothing is confined, limited or reported. */
  readonly enforced: boolean;
  /** Throws for a bad grant or folder. A command that cannot start exits with 127 and says why. */
  launch(request: Launch): Confined;
  /** Kills whatever still runs. */
  close(): Promise<void>;
}

/** Links in these paths are followed, so none of them may lie inside a folder that a sandbox writes. */
export interface Launch {
  command: string;
  args: string[];
  /** Nothing of the worker's environment is inherited. */
  env: Record<string, string>;
  /** Besides the system's libraries, the Python installation and the command itself. */
  readable: string[];
  /** Created if missing. It is `DATA_DIR` and the working directory. */
  dataDir: string;
  /** Further folders, created if missing, under the same quota. */
  writable?: string[];
  /** Grants in the syntax of `egressGrant`. */
  egress: string[];
  /** A port of the worker's own on 127.0.0.1, which needs no grant and is not reported. */
  door?: number;
  /** Opens these devices to the command, and allows what else CUDA needs. */
  gpu?: { devices: string[] };
  limits: Limits;
  /** Called for every attempt to connect, before it is made or refused. */
  onConnection?(event: Connection): void;
}

/** Each covers the command together with all its descendants. */
export interface Limits {
  memoryMb: number;
  processes: number;
  diskMb: number;
  /** Counted with `processes`. The default is 512. */
  threads?: number;
  /** Use beyond this is slowed down, not killed. The default is 1. */
  cpuCores?: number;
  /** The total for a job that should end, such as a build. */
  cpuSeconds?: number;
}

export type Limit = 'memory' | 'disk' | 'processes' | 'cpu';

export interface Connection {
  /** The name that was looked up, or else the address. */
  host: string;
  port: number;
  allowed: boolean;
  /** The grant that allowed it, or the narrowest one that would. */
  grant: string;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** The limit for which it was killed. */
  limit?: Limit;
}

/** Read or resume every stream: the command blocks on a full one. Each has an error listener. */
export interface Confined {
  /** The command's descriptor 3, a socket. */
  channel: Duplex;
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Never rejects. Settles once every descendant is gone; output may still be unread. */
  exited: Promise<Exit>;
  /** Kills the command and all its descendants. */
  kill: () => void;
}
