import { Controller } from '@nestjs/common';
import { type ServerSession, Serves } from '@penstock/bus';
import { Environments } from '@penstock/plugin-runtime';
import { buildService } from '@penstock/protocol';

@Controller()
export class BuildsController {
  constructor(private readonly environments: Environments) {}

  @Serves(buildService)
  accept(session: ServerSession<typeof buildService>): void {
    session.serve({
      build: ({ requirements }, call) =>
        this.environments.build(requirements, {
          signal: call.signal,
          report: (line) => void call.send(line, 'lazy'),
        }),
    });
  }
}
