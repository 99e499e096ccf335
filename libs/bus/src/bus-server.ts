import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';

import { applyDecorators } from '@nestjs/common';
import { type CustomTransportStrategy, EventPattern, Server } from '@nestjs/microservices';
import { metrics } from '@opentelemetry/api';
import type { Service } from '@penstock/protocol';
import { productVersion } from '@penstock/settings';

import type { Bus, ServerSession } from './bus.ts';
import type { Report } from './roster.ts';
import { traceSession } from './tracing.ts';

const DRAIN_POLL_MS = 20;
const REPORT_EVERY_MS = 1000;
/** For the news to reach every API replica, and for what they sent before it to arrive. */
const NOTICE_MS = 200;

/** Marks a controller's method as the one that is handed each new session of a service. */
export const Serves = (service: Service): MethodDecorator =>
  applyDecorators(EventPattern(service.name, { service }) as MethodDecorator);

/** Nest's transport over the bus. Its own NATS transport cannot cancel, batch or fragment. */
export class BusServer extends Server implements CustomTransportStrategy {
  private readonly about = { host: hostname(), version: productVersion() };
  private stops: (() => void)[] = [];
  private reporting?: NodeJS.Timeout;
  private reported?: Report['state'];
  private sessions = 0;
  private hasQueue = false;
  private isLeaving = false;

  constructor(
    private readonly bus: Bus,
    private readonly pool: string,
    /** With this many sessions, it is full. */
    private readonly capacity: number,
  ) {
    super();
    metrics
      .getMeter('penstock.bus')
      .createObservableGauge('penstock.worker.sessions', { description: 'Work in flight' })
      .addCallback((gauge) => gauge.observe(this.sessions, { role: bus.identity.role, pool }));
  }

  async listen(ready: () => void): Promise<void> {
    const places = [this.pool, `${this.pool}.${this.bus.id}`];
    const listening = [...this.getHandlers().values()].flatMap((handler) => {
      const service = handler.extras?.service as Service;
      return places.map((place) =>
        this.bus.listen(service, place, (session, traceparent) => {
          if (traceparent) traceSession(session, traceparent, service.name, this.pool);
          this.count(session);
          void handler(session);
        }),
      );
    });
    this.stops = await Promise.all(listening);
    this.reporting = setInterval(() => this.report(), REPORT_EVERY_MS).unref();
    this.report();
    ready();
  }

  /** A worker is also full while one more call of some plugin would have to wait. */
  setCrowded(crowded: boolean): void {
    this.hasQueue = crowded;
    this.reportChange();
  }

  /** Takes no more sessions, and waits a while for those that are open. */
  async drain(graceMs: number): Promise<void> {
    const deadline = performance.now() + graceMs;
    this.isLeaving = true;
    this.report();
    if (this.bus.isShared) await sleep(NOTICE_MS);
    this.stopListening();
    while (this.sessions > 0 && performance.now() < deadline) await sleep(DRAIN_POLL_MS);
  }

  close(): void {
    this.stopListening();
    clearInterval(this.reporting);
  }

  on(): never {
    throw new Error('The bus has no status events.');
  }

  unwrap<Inner>(): Inner {
    return this.bus as Inner;
  }

  private get state(): Report['state'] {
    if (this.isLeaving) return 'leaving';
    return this.hasQueue || this.sessions >= this.capacity ? 'full' : 'ready';
  }

  private count(session: ServerSession<Service>): void {
    this.sessions++;
    this.reportChange();
    session.onEnd(() => {
      this.sessions--;
      this.reportChange();
    });
  }

  private reportChange(): void {
    if (this.reported && this.state !== this.reported) this.report();
  }

  private report(): void {
    const { about, sessions, state } = this;
    this.reported = state;
    this.bus.report({ ...about, sessions, state, services: [...this.getHandlers().keys()] });
  }

  private stopListening(): void {
    for (const stop of this.stops.splice(0)) stop();
  }
}
