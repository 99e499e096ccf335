import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Database } from '@penstock/db';
import { log } from '@penstock/logging';
import { Fault, KILLED } from '@penstock/protocol';

import { mayChat } from '../identity/permissions.ts';
import { PluginCatalogue } from '../plugins/index.ts';
import { Snapshots } from '../snapshots/snapshots.ts';
import { Capabilities } from '../turns/running/capabilities.ts';
import { TurnRegistry } from '../turns/turn-registry.ts';

const CHECK_MS = 1000;

const REVOKED = new Fault('cancelled', 'The account or the API key has lost its access.', {
  status: 401,
});

/**
 * Ends this replica's turns whose user, key or plugin has been revoked since they began. It watches
 * the epoch, so there is no broadcast to lose, and a turn pays nothing.
 */
@Injectable()
export class RevocationWatch implements OnModuleInit, OnApplicationShutdown {
  private timer?: NodeJS.Timeout;
  private sweptAt?: number;

  constructor(
    private readonly database: Database,
    private readonly snapshots: Snapshots,
    private readonly turns: TurnRegistry,
    private readonly capabilities: Capabilities,
    private readonly catalogue: PluginCatalogue,
  ) {}

  onModuleInit(): void {
    this.timer = setTimeout(() => void this.check(), CHECK_MS).unref();
  }

  onApplicationShutdown(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private async check(): Promise<void> {
    try {
      const { epoch } = await this.snapshots.refresh();
      if (epoch !== this.sweptAt) await Promise.all([this.endKilled(), this.endRevoked()]);
      this.sweptAt = epoch;
    } catch (error) {
      log.debug({ reason: String(error) }, 'Could not look for revocations');
    }
    this.timer?.refresh();
  }

  private async endKilled(): Promise<void> {
    const affected = this.capabilities.withdraw(await this.catalogue.revokedWarrants());
    for (const turn of this.turns.running()) if (affected.has(turn.id)) turn.abort(KILLED);
  }

  /** A turn that begins later is refused by its own commit. */
  private async endRevoked(): Promise<void> {
    const turns = this.turns.running();
    if (turns.length === 0) return;
    const { user, apiKey } = this.database.prisma;
    const [users, keys] = await Promise.all([
      user.findMany({
        where: { id: { in: turns.map(({ userId }) => userId) }, isActive: true },
        select: { id: true, role: true },
      }),
      apiKey.findMany({
        where: { id: { in: turns.flatMap(({ keyId }) => keyId ?? []) } },
        select: { id: true },
      }),
    ]);
    const valid = new Set(
      [...users.filter(({ role }) => mayChat(role)), ...keys].map(({ id }) => id),
    );
    for (const turn of turns) {
      if (!valid.has(turn.userId) || (turn.keyId && !valid.has(turn.keyId))) turn.abort(REVOKED);
    }
  }
}
