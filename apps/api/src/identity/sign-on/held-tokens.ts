/** A token is replaced this long before it expires, so that it outlasts the call it is given to. */
const MARGIN_MS = 60_000;

export interface Held {
  accessToken: string;
  refreshToken?: string;
  expiresAt?: number;
  refreshAt?: number;
}

interface Issued {
  access_token: string;
  refresh_token?: string;
  expires_in?: number;
}

export function heldFrom({ access_token, refresh_token, expires_in: seconds }: Issued): Held {
  const held = { accessToken: access_token, refreshToken: refresh_token };
  if (seconds === undefined) return held;
  const expiresAt = Date.now() + seconds * 1000;
  return { ...held, expiresAt, refreshAt: expiresAt - Math.min(MARGIN_MS, seconds * 500) };
}

export function isDue(held: Held | undefined): boolean {
  return Boolean(held?.refreshToken) && (held?.refreshAt ?? Infinity) <= Date.now();
}

export function hasExpired({ expiresAt = Infinity }: Held): boolean {
  return expiresAt <= Date.now();
}
