import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

import {
  type BeforeApplicationShutdown,
  Inject,
  Injectable,
  NotFoundException,
  type OnModuleInit,
} from '@nestjs/common';
import { metrics } from '@opentelemetry/api';
import { AuditLog } from '@penstock/audit';
import { Bus, type ClientSession } from '@penstock/bus';
import { Fault, type Following, turnService } from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';

import type { ErrorDescription } from '../http/errors.ts';
import type { Caller } from '../identity/caller.ts';
import type { Broadcast } from './broadcast.ts';
import type { Turn } from './running/turn.ts';

/** A turn's id names the replica that conducts it. */
const TURN_ID = /^chatcmpl-([a-z0-9]{1,32})-[a-f0-9]{24}$/;

const STOPPED = new Fault('cancelled', 'The turn was stopped.');
const SHUTTING_DOWN = new Fault('cancelled', 'The server is shutting down.', {
  status: 503,
  retryAfter: '1',
});

/** The turns of this replica, and the way to those of the others. */
@Injectable()
export class TurnRegistry implements OnModuleInit, BeforeApplicationShutdown {
  private readonly turns = new Map<string, Turn>();
  private readonly broadcasts = new Map<string, Broadcast>();
  private readonly responses = new Set<Promise<void>>();
  draining = false;

  constructor(
    private readonly bus: Bus,
    private readonly audit: AuditLog,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {
    metrics
      .getMeter('penstock.turns')
      .createObservableGauge('penstock.turns.running', { description: 'Turns in flight' })
      .addCallback((gauge) => gauge.observe(this.responses.size));
  }

  newId(): string {
    return `chatcmpl-${this.audit.replicaId}-${randomBytes(12).toString('hex')}`;
  }

  /** Keeps the turn within reach until `respond` has ended. */
  async track(turn: Turn, respond: () => Promise<void>, broadcast?: Broadcast): Promise<void> {
    const { PENSTOCK_MAX_TURNS: most } = this.settings;
    if (this.responses.size >= most) turn.abort(overloaded(most));
    this.handOver(turn);
    if (broadcast) this.broadcasts.set(turn.id, broadcast);
    const response = respond();
    this.responses.add(response);
    try {
      await response;
    } finally {
      this.turns.delete(turn.id);
      this.broadcasts.delete(turn.id);
      this.responses.delete(response);
    }
  }

  /** Makes this the work that its id stands for. */
  handOver(turn: Turn): void {
    if (this.draining) turn.abort(SHUTTING_DOWN);
    this.turns.set(turn.id, turn);
  }

  running(): Turn[] {
    return [...this.turns.values()];
  }

  /** False only if that is certain. */
  mayBeRunning(turn: string): Promise<boolean> {
    return this.reach(turn, 'turn', (replica) => replica.call('isRunning', { turn })).then(
      () => true,
      (error: unknown) => !(error instanceof NotFoundException),
    );
  }

  /** Hears a saved chat's turn from its start to its end. Resolves to its error, if it has one. */
  async follow(
    turn: string,
    { id, role }: Caller,
    options: { onItem: (item: Following) => Promise<void> | void; signal: AbortSignal },
  ): Promise<ErrorDescription | undefined> {
    let error: unknown;
    await this.reach(turn, 'turn', async (replica) => {
      const ending = await replica.call('follow', { turn, user: { id, role } }, options);
      if (typeof ending !== 'boolean') error = ending;
      return ending !== false;
    });
    return error as ErrorDescription | undefined;
  }

  stop(turn: string, { id, role }: Pick<Caller, 'id' | 'role'>): Promise<void> {
    return this.reach(turn, 'turn', (replica) =>
      replica.call('stop', { turn, user: { id, role } }),
    );
  }

  answer(turn: string, call: string, value: unknown, { id, role }: Caller): Promise<void> {
    const params = { turn, call, value, user: { id, role } };
    return this.reach(turn, 'question', (replica) => replica.call('answer', params));
  }

  async onModuleInit(): Promise<void> {
    await this.bus.listen(turnService, this.audit.replicaId, (session) =>
      session.serve({
        isRunning: ({ turn }) => this.turns.has(turn),
        follow: async ({ turn: id, user }, call) => {
          const [turn, broadcast] = [this.turns.get(id), this.broadcasts.get(id)];
          if (turn?.userId !== user.id || !broadcast) return false;
          const error = await broadcast.follow(call, (asked) => turn.questions.isOpen(asked));
          return error ? { ...error } : true;
        },
        stop: ({ turn: id, user }) => {
          const turn = this.turns.get(id);
          if (!turn || (turn.userId !== user.id && user.role !== 'admin')) return false;
          turn.abort(STOPPED);
          return true;
        },
        // Not even an administrator may confirm something in another person's name.
        answer: ({ turn: id, call, value, user }) => {
          const turn = this.turns.get(id);
          return turn?.userId === user.id && turn.questions.answer(call, value);
        },
      }),
    );
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.draining = true;
    const grace = sleep(this.settings.PENSTOCK_SHUTDOWN_GRACE_SECONDS * 1000, null, { ref: false });
    await Promise.race([Promise.allSettled(this.responses), grace]);
    for (const turn of this.turns.values()) turn.abort(SHUTTING_DOWN);
    await Promise.allSettled(this.responses);
  }

  private async reach(
    turn: string,
    wanted: 'turn' | 'question',
    command: (replica: ClientSession<typeof turnService>) => Promise<boolean>,
  ): Promise<void> {
    const missing = new NotFoundException(`You have no such ${wanted} in progress.`);
    const replicaId = TURN_ID.exec(turn)?.[1];
    if (!replicaId) throw missing;
    const replica = this.bus.open(turnService, replicaId, {});
    try {
      if (!(await command(replica))) throw missing;
    } catch (error) {
      throw error instanceof Fault && error.code === 'no_worker' ? missing : error;
    } finally {
      replica.close();
    }
  }
}

function overloaded(most: number): Fault {
  const message = `The server is busy with ${most} turns (PENSTOCK_MAX_TURNS).`;
  return new Fault('overloaded', message, { status: 503, retryAfter: '1' });
}
