import { type CustomTransportStrategy, EventPattern, Server } from '@nestjs/microservices';
import type { Service } from '@penstock/protocol';

import type { Bus } from './bus.ts';

/** Marks a controller's method as the one that is handed each new session of a service. */
export const Serves = (service: Service): MethodDecorator =>
  EventPattern(service.name, { service });

/** Nest's transport over the bus. Its own NATS transport cannot cancel, batch or fragment. */
export class BusServer extends Server implements CustomTransportStrategy {
  private stops: (() => void)[] = [];

  constructor(
    private readonly bus: Bus,
    private readonly pool: string,
  ) {
    super();
  }

  async listen(ready: () => void): Promise<void> {
    const listening = [...this.getHandlers().values()].map((handler) =>
      this.bus.listen(handler.extras?.service, this.pool, (session) => void handler(session)),
    );
    this.stops = await Promise.all(listening);
    ready();
  }

  close(): void {
    for (const stop of this.stops) stop();
  }

  on(): never {
    throw new Error('The bus has no status events.');
  }

  unwrap<Inner>(): Inner {
    return this.bus as Inner;
  }
}
