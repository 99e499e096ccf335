import type { ServerSession } from '@penstock/bus';
import { Fault, type platformService } from '@penstock/protocol';
import type { ItemOf, ParamsOf, Served } from '@penstock/rpc';
import { MEGABYTE, type Settings } from '@penstock/settings';

import { describeError } from '../../http/errors.ts';
import { parseJsonBody } from '../../http/json-body.ts';
import type { Capability } from '../../turns/running/capabilities.ts';

type Http = typeof platformService.server.http;
type Limit = 'PENSTOCK_MAX_REQUEST_MB' | 'PENSTOCK_MAX_UPLOAD_MB';

const EVENTS = 'text/event-stream';
/** For base64, or a form's other parts. */
const UPLOAD_OVERHEAD = 1.4;

/** One HTTP request from a plugin, and its response. */
export class Exchange {
  private account!: Capability;
  private received = 0;
  private type?: string;

  constructor(
    readonly request: ParamsOf<Http>,
    private readonly session: ServerSession<typeof platformService>,
    private readonly call: Served<ItemOf<Http>>,
    private readonly settings: Settings,
  ) {}

  /** A limit covers all of a capability's open requests together. */
  async charging(account: Capability, work: () => Promise<void>): Promise<void> {
    this.account = account;
    try {
      await work();
    } finally {
      account.bytes -= this.received;
    }
  }

  async body(limit: Limit): Promise<Buffer<ArrayBuffer>> {
    const megabytes = this.settings[limit];
    const most = megabytes * MEGABYTE * (limit === 'PENSTOCK_MAX_UPLOAD_MB' ? UPLOAD_OVERHEAD : 1);
    const parts: Buffer[] = [];
    let isTooLarge = false;
    // What is past the limit is read and dropped: a client that is still sending reads no refusal.
    const onItem = (base64: string): void => {
      const part = Buffer.from(base64, 'base64');
      isTooLarge ||= this.account.bytes + part.length > most;
      if (isTooLarge) return;
      parts.push(part);
      this.received += part.length;
      this.account.bytes += part.length;
    };
    await this.session.call('body', null, { onItem });
    if (!isTooLarge) return Buffer.concat(parts);
    throw new Fault('limit_exceeded', `A plugin may send ${megabytes} MB at a time (${limit}).`);
  }

  async json(limit: Limit = 'PENSTOCK_MAX_REQUEST_MB'): Promise<unknown> {
    return parseJsonBody(await this.body(limit), this.settings.PENSTOCK_MAX_JSON_DEPTH);
  }

  /** The first write decides the type and the status. */
  async write(type: string, base64: string, status = 200): Promise<void> {
    if (!this.type) await this.call.send({ status, type: (this.type = type) });
    if (base64) await this.call.send(base64);
  }

  reply(value: unknown, status?: number): Promise<void> {
    return this.write('application/json', base64Of(JSON.stringify(value)), status);
  }

  event(data: string): Promise<void> {
    return this.write(EVENTS, base64Of(`data: ${data}\n\n`));
  }

  /** A response that has begun is cut, so that it cannot pass for a whole one. */
  async fail(error: unknown): Promise<void> {
    if (this.type && this.type !== EVENTS) throw error;
    const { status, body } = describeError(error);
    if (!this.type) return this.reply(body, status);
    await this.event(JSON.stringify(body));
    throw error;
  }
}

function base64Of(text: string): string {
  return Buffer.from(text).toString('base64');
}
