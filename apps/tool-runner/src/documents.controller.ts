import { Controller } from '@nestjs/common';
import { type ServerSession, Serves } from '@penstock/bus';
import { Environments } from '@penstock/plugin-runtime';
import { documentService } from '@penstock/protocol';
import type { Document } from '@penstock/python-host';

@Controller()
export class DocumentsController {
  constructor(private readonly environments: Environments) {}

  @Serves(documentService)
  accept(session: ServerSession<typeof documentService>): void {
    const pour: Document['pour'] = (write) =>
      session.call('bytes', null, { onItem: (part) => write(Buffer.from(part, 'base64')) });
    session.serve({
      extract: ({ format }, { signal }) =>
        this.environments.documents.read({ format, pour }, signal),
    });
  }
}
