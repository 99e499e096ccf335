import { createHash, randomBytes } from 'node:crypto';

export const API_KEY_PREFIX = 'sk-';

export function newToken(): string {
  return randomBytes(32).toString('hex');
}

/** Only this is stored. A token is too random to guess, so a fast hash is enough. */
export function hashToken(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}
