import { setTimeout as sleep } from 'node:timers/promises';

import { applyDecorators } from '@nestjs/common';
import { type CustomTransportStrategy, EventPattern, Server } from '@nestjs/microservices';
import type { Service } from '@penstock/protocol';

import type { Bus } from './bus.ts';

const DRAIN_POLL_MS = 20;

/** Marks a controller's method as the one that is handed each new session of a service. */
export const Serves = (service: Service): MethodDecorator =>
  applyDecorators(EventPattern(service.name, { service }) as MethodDecorator);

/** Nest's transport over the bus. Its own NATS transport cannot cancel, batch or fragment. */
export class BusServer extends Server implements CustomTransportStrategy {
  private stops: (() => void)[] = [];
  private openSessions = 0;

  constructor(
    private readonly bus: Bus,
    private readonly pool: string,
  ) {
    super();
  }

  async listen(ready: () => void): Promise<void> {
    const listening = [...this.getHandlers().values()].map((handler) =>
      this.bus.listen(handler.extras?.service, this.pool, (session) => {
        this.openSessions++;
        session.onEnd(() => this.openSessions--);
        void handler(session);
      }),
    );
    this.stops = await Promise.all(listening);
    ready();
  }

  /** Takes no more sessions, and waits a while for those that are open. */
  async drain(graceMs: number): Promise<void> {
    this.close();
    const deadline = performance.now() + graceMs;
    while (this.openSessions > 0 && performance.now() < deadline) await sleep(DRAIN_POLL_MS);
  }

  close(): void {
    for (const stop of this.stops.splice(0)) stop();
  }

  on(): never {
    throw new Error('The bus has no status events.');
  }

  unwrap<Inner>(): Inner {
    return this.bus as Inner;
  }
}
