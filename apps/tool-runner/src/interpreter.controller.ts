import { Controller } from '@nestjs/common';
import { type ServerSession, Serves } from '@penstock/bus';
import { Environments } from '@penstock/plugin-runtime';
import { interpreterService } from '@penstock/protocol';
import type { PourFile } from '@penstock/python-host';

@Controller()
export class InterpreterController {
  constructor(private readonly environments: Environments) {}

  @Serves(interpreterService)
  accept(session: ServerSession<typeof interpreterService>): void {
    const pour: PourFile = (name, write) =>
      session.call('bytes', { name }, { onItem: (part) => write(Buffer.from(part, 'base64')) });
    session.serve({
      run: (program, { signal }) => this.environments.interpreter.run(program, pour, signal),
    });
  }
}
