import { hash, verify } from '@node-rs/argon2';
import { z } from 'zod';

/** Their costs are bounded, since anyone can have a hash checked by trying to sign in. */
const BCRYPT = /^\$2[aby]\$(0[4-9]|1[0-5])\$[./A-Za-z\d]{53}$/;
const ARGON2 =
  /^\$argon2id\$v=19\$m=[12]?\d{1,5},t=\d,p=\d\$[A-Za-z\d+/]{11,88}\$[A-Za-z\d+/]{22,88}$/;

/** One that another installation made. */
export const storedHash = z
  .string()
  .refine((text) => BCRYPT.test(text) || ARGON2.test(text), 'Expected a bcrypt or Argon2id hash');

/** Argon2id, with the library's defaults. One character can be typed in several Unicode forms. */
export function hashPassword(password: string): Promise<string> {
  return hash(password.normalize());
}

/** Whether to replace it, once the password is at hand. */
export function isOutdated(stored: string): boolean {
  return BCRYPT.test(stored);
}

/** Takes as long without a stored hash, so that timing does not tell which accounts exist. */
export async function passwordMatches(password: string, stored?: string | null): Promise<boolean> {
  // An imported hash is of the password as it was typed.
  for (const form of new Set([password.normalize(), password])) {
    if (!stored) await hashPassword(form);
    else if (await matches(form, stored)) return true;
  }
  return false;
}

async function matches(password: string, stored: string): Promise<boolean> {
  if (!isOutdated(stored)) return verify(stored, password);
  return (await import('@node-rs/bcrypt')).verify(password, stored);
}
