import type { ServerBinding } from '@penstock/protocol';

import type { Errand } from '../errand.ts';
import type { Means } from './link.ts';
import { McpSession } from './session.ts';

/**
 * A worker's sessions with MCP servers. Each belongs to one user with one set of credentials, and
 * serves one turn at a time, so that a server's question reaches the turn that caused it.
 */
export class McpSessions {
  /** Those used longest ago come first. */
  private readonly open = new Set<McpSession>();
  private readonly idleTimers = new WeakMap<McpSession, NodeJS.Timeout>();

  constructor(private readonly means: Means) {}

  async use<Result>(
    errand: Errand,
    work: (session: McpSession) => Promise<Result>,
  ): Promise<Result> {
    for (;;) {
      const known = this.find(errand);
      const session = known ?? this.add(errand.server);
      const wasIdle = known?.errands.size === 0;
      this.enter(session, errand);
      try {
        await session.connected(errand);
        // Nothing has been sent yet, so a session that the server has forgotten can be replaced.
        if (wasIdle) session.check(errand);
        if ((await session.isAlive(errand)) || !known) return await work(session);
      } finally {
        this.leave(session, errand);
      }
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.open].map((session) => session.close()));
  }

  private find({ server, turn }: Errand): McpSession | undefined {
    const own = [...this.open].filter((session) => isSame(session.server, server));
    const isInTurn = ({ errands }: McpSession): boolean =>
      [...errands].some((one) => one.turn === turn);
    return own.find(isInTurn) ?? own.findLast(({ errands }) => errands.size === 0);
  }

  /** A server has no more sessions than calls at once, so there is an idle one to make room. */
  private add(server: ServerBinding): McpSession {
    const siblings = (): McpSession[] =>
      [...this.open].filter((session) => session.server.installation === server.installation);
    for (const old of siblings().filter(({ errands }) => errands.size === 0)) {
      const isOutdated = old.server.revision !== server.revision;
      if (isOutdated || siblings().length >= server.policy.concurrency) void old.close();
    }
    const session = new McpSession(server, this.means, () => this.open.delete(session));
    this.open.add(session);
    return session;
  }

  private enter(session: McpSession, errand: Errand): void {
    clearTimeout(this.idleTimers.get(session));
    session.errands.add(errand);
    if (this.open.delete(session)) this.open.add(session);
  }

  private leave(session: McpSession, errand: Errand): void {
    session.dismiss(errand);
    if (session.errands.size > 0) return;
    // One that only listed the tools for everyone is of no use to any user.
    if (session.server.user === null || !session.isConnected) return void session.close();
    const idleMs = this.means.settings.PENSTOCK_PLUGIN_IDLE_SECONDS * 1000;
    this.idleTimers.set(session, setTimeout(() => void session.close(), idleMs).unref());
  }
}

function isSame(one: ServerBinding, other: ServerBinding): boolean {
  return (
    one.installation === other.installation &&
    one.revision === other.revision &&
    one.user === other.user &&
    one.headers.authorization === other.headers.authorization
  );
}
