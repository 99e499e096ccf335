import { hash, verify } from '@node-rs/argon2';

/** Argon2id, with the library's defaults. One character can be typed in several Unicode forms. */
export function hashPassword(password: string): Promise<string> {
  return hash(password.normalize());
}

/** Takes as long without a stored hash, so that timing does not tell which accounts exist. */
export async function passwordMatches(password: string, stored?: string | null): Promise<boolean> {
  if (stored) return verify(stored, password.normalize());
  await hashPassword(password);
  return false;
}
