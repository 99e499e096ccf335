/** What became of one request, in the terms of OTLP's rules on failure. */
export type Receipt =
  | { kind: 'accepted'; warning?: string }
  /** The same request may be sent again, though not before `afterMs`. */
  | { kind: 'retry'; reason: string; afterMs?: number }
  /** Smaller requests may pass. */
  | { kind: 'too_large'; reason: string }
  /** The receiver objects to some or all of these records, and must not get them again. */
  | { kind: 'rejected'; reason: string; count?: number }
  /** The receiver objects to the sender, as for a wrong token, or is itself broken. */
  | { kind: 'refused'; reason: string };

/** Sends one encoded request. It resolves to the response's body, or to why there is none. */
export interface Transport {
  send(request: Uint8Array, signal: AbortSignal): Promise<Uint8Array | Receipt>;
  close(): Promise<void> | void;
}
