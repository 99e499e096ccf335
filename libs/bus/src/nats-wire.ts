import { setTimeout as sleep } from 'node:timers/promises';

import { connect, type NatsConnection } from '@nats-io/transport-node';
import { log } from '@penstock/logging';
import { StartupError } from '@penstock/settings';

import type { Receiver, Wire } from './wire.ts';

const LAST_FLUSH_MS = 1000;

class NatsWire implements Wire {
  readonly isShared = true;
  private lastMaxPayload: number;

  constructor(private readonly nats: NatsConnection) {
    this.lastMaxPayload = nats.info!.max_payload;
    void this.logStatus();
  }

  /** Each server has its own, and the client throws at a message that is over it. */
  get maxPayload(): number {
    return (this.lastMaxPayload = this.nats.info?.max_payload ?? this.lastMaxPayload);
  }

  publish(subject: string, bytes: Uint8Array, bounceTo: string): void {
    if (!this.nats.isClosed()) this.nats.publish(subject, bytes, { reply: bounceTo });
  }

  listen(subject: string, receive: Receiver, { shared } = { shared: false }): () => void {
    const subscription = this.nats.subscribe(subject, {
      queue: shared ? 'penstock' : undefined,
      callback: (error, message) => {
        if (error) log.error({ subject, reason: error.message }, 'NATS refused a subscription');
        else receive(message.data, message.subject);
      },
    });
    // Unlike `unsubscribe`, this still delivers what the server has already sent.
    return () => void subscription.drain().catch(() => {});
  }

  flush(): Promise<void> {
    return this.nats.flush();
  }

  async close(): Promise<void> {
    await Promise.race([this.nats.flush().catch(() => {}), sleep(LAST_FLUSH_MS)]);
    await this.nats.close();
  }

  private async logStatus(): Promise<void> {
    for await (const status of this.nats.status()) {
      if (status.type === 'disconnect') log.warn('Lost the connection to NATS');
      if (status.type === 'reconnect') log.info('Reconnected to NATS');
      if (status.type === 'error') log.error({ reason: status.error.message }, 'NATS error');
    }
  }
}

/** The first address gives the credentials, and whether to use TLS. */
export async function connectNats(addresses: string[]): Promise<Wire> {
  const { protocol, username, password } = new URL(addresses[0]!);
  const [user, pass] = [username, password].map(decodeURIComponent);
  try {
    const nats = await connect({
      servers: addresses.map((address) => new URL(address).host),
      ...(pass ? { user, pass } : user && { token: user }),
      ...(protocol === 'tls:' && { tls: {} }),
      maxReconnectAttempts: -1,
      reconnectTimeWait: 500,
      // A server that has vanished without closing the connection is left after three of these.
      pingInterval: 2500,
      ignoreAuthErrorAbort: true,
    });
    return new NatsWire(nats);
  } catch (cause) {
    throw new StartupError(`Cannot connect to NATS_URL. ${String(cause)}`, { cause });
  }
}
