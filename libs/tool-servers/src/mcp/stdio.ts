import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { finished } from 'node:stream/promises';

import {
  deserializeMessage,
  type JSONRPCMessage,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { NODE_LIBRARIES } from '@penstock/node-host';
import { faultOfExit, limitsOf, outputTooLarge, readLines } from '@penstock/plugin-runtime';
import { Fault, type JsonObject, type ServerBinding } from '@penstock/protocol';
import type { Confined, Connection, Launch } from '@penstock/sandbox';
import { MEGABYTE } from '@penstock/settings';

import type { Link, Means, Watcher } from './link.ts';

const SYSTEM_PATH = [path.dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin'];
const LAST_LINES = 10;
const MAX_LINE_BYTES = 2000;
const MAX_DESTINATIONS = 50;

export function stdioLink(server: ServerBinding, means: Means, watcher: Watcher): Link {
  const transport = new SandboxedTransport(server, means, watcher);
  return { transport, canExpire: () => false, takeDetail: () => transport.takeDetail() };
}

/** Runs the server in the sandbox that a plugin would get. Each user has a process and a folder. */
class SandboxedTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  private confined?: Confined;
  private lastWords: string[] = [];
  private readonly connections = new Map<string, Connection>();

  constructor(
    private readonly server: ServerBinding,
    private readonly means: Means,
    private readonly watcher: Watcher,
  ) {}

  async start(): Promise<void> {
    const { settings, sandbox } = this.means;
    const confined = (this.confined = sandbox.launch(this.launch()));
    confined.channel.resume();
    readLines(confined.stdout, {
      maxBytes: settings.PENSTOCK_MAX_OUTPUT_MB * MEGABYTE,
      onLine: (line) => this.receive(line),
      onOverflow: () => this.watcher.fail(outputTooLarge("A server's answer", settings)),
    });
    readLines(confined.stderr, {
      maxBytes: MAX_LINE_BYTES,
      onLine: (line) => (this.lastWords = [...this.lastWords, line].slice(-LAST_LINES)),
      onOverflow: () => {},
    });
    void this.watch(confined);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.confined!.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.confined?.kill();
    await this.confined?.exited;
  }

  takeDetail(): JsonObject {
    const connections = [...this.connections.values()];
    this.connections.clear();
    return {
      ...(connections.length > 0 && { connections }),
      ...(!this.means.sandbox.enforced && { sandbox: 'off' }),
    };
  }

  private launch(): Launch {
    const { settings } = this.means;
    const { command, args, env, policy, installation, user } = this.server;
    const folders = settings.PENSTOCK_MCP_FOLDERS ?? [];
    const programs = folders.flatMap((folder) =>
      ['bin', '.bin', 'node_modules/.bin'].map((bin) => path.join(folder, bin)),
    );
    const owner = createHash('sha256')
      .update(user ?? '')
      .digest('hex')
      .slice(0, 32);
    return {
      command,
      args,
      env: { PATH: [...programs.filter(existsSync), ...SYSTEM_PATH].join(':'), ...env },
      readable: [...folders, process.execPath, ...NODE_LIBRARIES],
      dataDir: path.join(settings.PENSTOCK_DATA_DIR, 'tool-servers', installation, owner),
      egress: policy.egress,
      limits: limitsOf(policy, settings),
      onConnection: (attempt) => {
        if (this.connections.size >= MAX_DESTINATIONS) return;
        this.connections.set(`${attempt.host}:${attempt.port}`, attempt);
      },
    };
  }

  /** Many servers print a banner among their messages. */
  private receive(line: string): void {
    let message: JSONRPCMessage;
    try {
      message = deserializeMessage(line);
    } catch {
      return;
    }
    this.onmessage?.(message);
  }

  /** What the process printed may hold a traceback, so only an administrator's listing gets it. */
  private async watch({ exited, stdout, stderr }: Confined): Promise<void> {
    const exit = await exited;
    await Promise.allSettled(
      [stdout, stderr].map((stream) => finished(stream, { writable: false })),
    );
    const { message } = faultOfExit(exit, { binding: this.server, settings: this.means.settings });
    const printed = this.server.user === null ? this.lastWords : [];
    this.watcher.fail(new Fault('plugin_crashed', [message, ...printed].join('\n')));
    this.onclose?.();
  }
}
