import { Controller } from '@nestjs/common';
import { type ServerSession, Serves } from '@penstock/bus';
import { PluginRuntime } from '@penstock/plugin-runtime';
import { filterService } from '@penstock/protocol';

import { Chain } from './chain.ts';

@Controller()
export class FiltersController {
  constructor(private readonly runtime: PluginRuntime) {}

  @Serves(filterService)
  accept(session: ServerSession<typeof filterService>): void {
    const hosting = this.runtime.host(session);
    const chain = new Chain(hosting);
    session.serve({
      ...hosting.handlers,
      hook: ({ hook, body }) => chain.hook(hook, body),
      stream: (chunks) => chain.stream(chunks),
    });
  }
}
