import type { Receiver, Wire } from './wire.ts';

/** The wire of the embedded topology. It carries bytes too, so services share no objects. */
export class MemoryWire implements Wire {
  readonly isShared = false;
  private readonly listeners = new Map<string, Receiver[]>();

  constructor(readonly maxPayload = 64 * 1024 * 1024) {}

  publish(subject: string, bytes: Uint8Array, bounceTo: string): void {
    queueMicrotask(() => {
      if (!this.deliver(subject, bytes)) this.deliver(bounceTo, new Uint8Array());
    });
  }

  listen(subject: string, receive: Receiver): () => void {
    const current = (): Receiver[] => this.listeners.get(subject) ?? [];
    this.listeners.set(subject, [...current(), receive]);
    return () =>
      this.listeners.set(
        subject,
        current().filter((other) => other !== receive),
      );
  }

  async flush(): Promise<void> {}

  async close(): Promise<void> {
    this.listeners.clear();
  }

  private deliver(subject: string, bytes: Uint8Array): boolean {
    const group = this.listeners.get(subject) ?? this.listeners.get(subject.replace(/[^.]+$/, '*'));
    const receive = group?.[Math.floor(Math.random() * group.length)];
    receive?.(bytes, subject);
    return receive !== undefined;
  }
}
