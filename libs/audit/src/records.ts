import { Fault, type FaultData, type JsonObject } from '@penstock/protocol';
import { v7 as uuid } from 'uuid';

const LATEST_MS = 2 ** 48 - 1;

export const outcomes = ['started', 'success', 'failure', 'denied', 'cancelled'] as const;
export type Outcome = (typeof outcomes)[number];

export interface Actor {
  id: string;
  email: string;
  role: string;
  auth: string;
  ip: string;
  /** Who they are to the identity provider. */
  subject?: string;
  key_id?: string;
  /** The owner of the key that named this user. */
  delegate?: { id: string; email: string };
}

export interface AuditEvent {
  action: string;
  /** Null for the platform itself, and for someone who has not signed in. */
  actor: Actor | null;
  pluginId?: string;
  /** The hash of the plugin's source. */
  pluginVersion?: string;
  hook?: string;
  turnId?: string;
  traceId?: string;
  detail?: JsonObject;
}

export interface AuditEntry extends AuditEvent {
  id: string;
  time: string;
  outcome: Outcome;
  durationMs?: number;
}

/** How a piece of work ended. Without a fault, it succeeded. */
export interface Ending {
  durationMs?: number;
  fault?: FaultData;
  detail?: JsonObject;
}

/** The id begins with the time. Those made in one millisecond keep their order, unless backdated. */
export function entryOf(event: AuditEvent, outcome: Outcome, backdated?: Date): AuditEntry {
  const id = backdated ? uuid({ msecs: backdated.getTime() }) : uuid();
  const time = new Date(parseInt(id.slice(0, 8) + id.slice(9, 13), 16)).toISOString();
  return { ...event, id, time, outcome };
}

/** A record's id begins with its time, so every index that ends in the id serves a range of times. */
export function firstIdAt(time: Date): string {
  const ms = Math.min(Math.max(time.getTime(), 0), LATEST_MS);
  return ms.toString(16).padStart(12, '0').padEnd(32, '0');
}

export function ended(entry: AuditEntry, { durationMs, fault, detail }: Ending): AuditEntry {
  const error = fault && { error: fault };
  const details = { ...entry.detail, ...detail, ...error };
  return { ...entry, outcome: outcomeOf(fault), durationMs, detail: details };
}

function outcomeOf(fault: FaultData | undefined): Outcome {
  if (!fault) return 'success';
  if (fault.code === 'cancelled') return 'cancelled';
  return fault.code === 'forbidden' || fault.code === 'model_not_found' ? 'denied' : 'failure';
}

/** Runs `work`, and reports how it ended before passing on its result or its error. */
export async function timed<Result>(
  work: () => Promise<Result>,
  report: (ending: Ending) => Promise<void> | void,
): Promise<Result> {
  const start = performance.now();
  let fault: FaultData | undefined;
  try {
    return await work();
  } catch (error) {
    fault = Fault.from(error).data;
    throw error;
  } finally {
    await report({ durationMs: performance.now() - start, fault });
  }
}
