import { Injectable, UnauthorizedException } from '@nestjs/common';

import type { Snapshot } from '../snapshots/snapshots.ts';
import { Accounts } from './accounts.ts';
import { type Account, approved, type Caller, type RequestHead } from './caller.ts';
import { Delegation, namedUserOf } from './keys/delegation.ts';
import { type Permission, requirePermission } from './permissions.ts';
import { cookieOf, SESSION_COOKIE } from './session-cookie.ts';

export function tokenOf({ headers }: Pick<RequestHead, 'headers'>): string {
  const token = headers.authorization
    ? /^Bearer +(\S+)$/i.exec(headers.authorization)?.[1]
    : cookieOf(headers, SESSION_COOKIE);
  if (token) return token;
  throw new UnauthorizedException('Send a token or an API key as "Authorization: Bearer <token>".');
}

@Injectable()
export class Credentials {
  constructor(
    private readonly accounts: Accounts,
    private readonly delegation: Delegation,
  ) {}

  /** Reads the database, so a revocation counts at once on every replica. */
  async authorize(request: RequestHead, permission: Permission): Promise<Caller> {
    const holder = approved(await this.identify(tokenOf(request)));
    const caller = await this.delegation.resolve(holder, request);
    requirePermission(caller, permission);
    return caller;
  }

  /** Someone who may chat. Only for work that goes on to check the snapshot's epoch. */
  async recall(request: RequestHead, snapshot: Snapshot): Promise<Caller> {
    const key = `token ${tokenOf(request)} ${namedUserOf(request)}`;
    const caller = await snapshot.read(key, () => this.authorize(request, 'chat'));
    return (caller.expiresAt ?? Infinity) > Date.now() ? caller : this.authorize(request, 'chat');
  }

  /** The credential's own account, even if it is still pending. */
  async identify(token: string): Promise<Account> {
    const account = await this.accounts.byToken(token);
    if (account?.isActive) return account;
    throw new UnauthorizedException('The token or API key is invalid or has expired.');
  }
}
