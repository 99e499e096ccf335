import { randomBytes } from 'node:crypto';

export const TICKET_LENGTH = 32;

/** The first bytes on a connection between worker and supervisor, which say what it is for. */
export function newTicket(): string {
  return randomBytes(TICKET_LENGTH / 2).toString('hex');
}
