import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { Bus } from '@penstock/bus';
import { platformService } from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';

import { Capabilities, type Capability } from '../turns/running/capabilities.ts';
import { Exchange } from './http/exchange.ts';
import { route } from './http/routes.ts';
import { Platform } from './platform.ts';

/** Takes the calls that workers pass on for this replica's capabilities. */
@Injectable()
export class PlatformServer implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly audit: AuditLog,
    private readonly capabilities: Capabilities,
    private readonly platform: Platform,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.bus.listen(platformService, this.audit.replicaId, (session) =>
      session.serve({
        call: ({ capability, operation, params }, call) =>
          this.platform.call(this.capabilities.redeem(capability), operation, params, call),

        http: async (request, call) => {
          const exchange = new Exchange(request, session, call, this.settings);
          // Asked again for each call, since the turn can end while the body is on its way.
          const redeem = (): Capability => this.capabilities.redeem(request.capability);
          try {
            await exchange.charging(redeem(), () =>
              route(exchange, (operation, params, send = () => {}) =>
                this.platform.call(redeem(), operation, params, { signal: call.signal, send }),
              ),
            );
          } catch (error) {
            await exchange.fail(error);
          }
          return null;
        },
      }),
    );
  }
}
