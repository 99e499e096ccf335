export type Receiver = (bytes: Uint8Array, subject: string) => void;

/** Messages between processes, as NATS delivers them: in order, and at most once. */
export interface Wire {
  readonly maxPayload: number;
  /** Whether other processes are on it. */
  readonly isShared: boolean;
  /** If nobody listens on `subject`, an empty message arrives on `bounceTo`. */
  publish(subject: string, bytes: Uint8Array, bounceTo: string): void;
  /**
   * Each message reaches one of the listeners that share a subject, whose last token may be `*`.
   * NATS sends no bounce to a shared subject.
   */
  listen(subject: string, receive: Receiver, options?: { shared: boolean }): () => void;
  /** Resolves once all that came before has taken effect. */
  flush(): Promise<void>;
  close(): Promise<void>;
}
