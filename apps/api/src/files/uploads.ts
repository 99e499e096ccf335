import { randomUUID } from 'node:crypto';
import { extname } from 'node:path';

import { Injectable } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { Bus } from '@penstock/bus';
import type { File } from '@penstock/db';
import { DEFAULT_POOL, documentService, Fault, type FaultCode } from '@penstock/protocol';
import { extension } from 'mime-types';

import type { Requester } from '../identity/caller.ts';
import { Files, type NewFile } from './files.ts';

const WITHOUT_TEXT = /^(image|audio|video)\/(?!svg|mp2t)/;
const OUTAGES = new Set<FaultCode>(['no_worker', 'worker_lost']);

/** Takes in files, on the record. Their text is extracted by a worker: the API parses none. */
@Injectable()
export class Uploads {
  constructor(
    private readonly files: Files,
    private readonly audit: AuditLog,
    private readonly bus: Bus,
  ) {}

  store({ caller, actor }: Requester, file: NewFile, turnId?: string): Promise<File> {
    const id = randomUUID();
    const event = { action: 'file.create', actor, turnId, detail: { file_id: id } };
    return this.audit.attempt(event, () => this.files.create(caller, { ...file, id }));
  }

  /** A file that cannot be read is kept, with the reason. If it is `retried`, an outage is thrown. */
  async extractText(file: File, { retried = false } = {}): Promise<File> {
    // Browsers take TypeScript for `video/mp2t`.
    if (WITHOUT_TEXT.test(file.contentType)) return file;
    const outcome = await this.read(file).then(
      (text) => ({ text, error: null }),
      (error: unknown) => {
        const fault = Fault.from(error);
        if (retried && OUTAGES.has(fault.code)) throw fault;
        return { error: fault.message };
      },
    );
    return this.files.update({ id: file.userId }, file.id, outcome);
  }

  private read(file: File): Promise<string> {
    const session = this.bus.open(documentService, DEFAULT_POOL, {
      bytes: (_, call) => this.files.pour(file, call),
    });
    const format = extname(file.name).slice(1).toLowerCase() || extension(file.contentType) || '';
    return session.call('extract', { format }).finally(() => session.close());
  }
}
