import type { IncomingHttpHeaders } from 'node:http';

import { Injectable, UnauthorizedException } from '@nestjs/common';
import { Database, type Statement } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';

import type { Snapshot } from '../snapshots/snapshots.ts';
import { type ProfileSource, profileOf } from '../users/user-views.ts';
import type { Account, Caller } from './caller.ts';
import { API_KEY_PREFIX, hashToken } from './tokens.ts';

interface AccountRow extends ProfileSource {
  settings: JsonObject;
  groupIds: string[];
  expiresAt: Date | null;
}

const selectAccount = (credential: string): string => `
  SELECT u.id, u.email, u.name, u.role::text, u.settings, u.profile_image_url AS "profileImageUrl",
    u.created_at AS "createdAt", u.updated_at AS "updatedAt", credential.expires_at AS "expiresAt",
    ARRAY(SELECT group_id FROM group_members WHERE user_id = u.id) AS "groupIds"
  FROM users u JOIN (${credential}) credential ON credential.user_id = u.id`;

const FIND_ACCOUNT: Record<Account['auth'], Statement> = {
  session: {
    name: 'account-by-session',
    text: selectAccount(
      'SELECT user_id, expires_at FROM sessions WHERE token_hash = $1 AND expires_at > now()',
    ),
  },
  api_key: {
    name: 'account-by-api-key',
    text: selectAccount(
      'SELECT user_id, NULL::timestamptz AS expires_at FROM api_keys WHERE token_hash = $1',
    ),
  },
};

export function tokenOf(request: { headers: IncomingHttpHeaders }): string {
  const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (token) return token;
  throw new UnauthorizedException('Send a token or an API key as "Authorization: Bearer <token>".');
}

@Injectable()
export class Credentials {
  constructor(private readonly database: Database) {}

  /** Reads the database, so a revocation counts at once on every replica. */
  async authenticate(token: string): Promise<Caller> {
    const { role, ...account } = await this.identify(token);
    if (role === 'pending') {
      throw new UnauthorizedException('This account is waiting for approval by an administrator.');
    }
    return { ...account, role };
  }

  /** Only for work that goes on to check the snapshot's epoch. */
  async recall(token: string, snapshot: Snapshot): Promise<Caller> {
    const caller = await snapshot.read(`token ${token}`, () => this.authenticate(token));
    return (caller.expiresAt ?? Infinity) > Date.now() ? caller : this.authenticate(token);
  }

  /** Unlike `authenticate`, accepts an account that is still pending. */
  async identify(token: string): Promise<Account> {
    const auth = token.startsWith(API_KEY_PREFIX) ? 'api_key' : 'session';
    const [row] = await this.database.query<AccountRow>(FIND_ACCOUNT[auth], [hashToken(token)]);
    if (!row) throw new UnauthorizedException('The token or API key is invalid or has expired.');

    const { id, email, name, role, groupIds, settings } = row;
    const expiresAt = row.expiresAt?.getTime() ?? null;
    const profile = { ...profileOf(row), settings };
    return { id, email, name, role, groupIds, auth, expiresAt, profile };
  }
}
