import { Injectable } from '@nestjs/common';
import { Database, type Statement } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';

import { type ProfileSource, profileOf } from '../users/user-views.ts';
import type { Account, KeyTerms } from './caller.ts';
import { API_KEY_PREFIX, hashToken } from './tokens.ts';

interface AccountRow extends ProfileSource {
  settings: JsonObject;
  groupIds: string[];
  expiresAt: Date | null;
  key: KeyTerms | null;
}

const selectAccount = (name: string, credential: string): Statement => ({
  name,
  text: `
    SELECT u.id, u.email, u.name, u.role::text, u.settings, u.subject, u.is_active AS "isActive",
      u.profile_image_url AS "profileImageUrl", u.created_at AS "createdAt",
      u.updated_at AS "updatedAt", credential.expires_at AS "expiresAt", credential.key,
      ARRAY(SELECT group_id FROM group_members WHERE user_id = u.id) AS "groupIds"
    FROM users u JOIN (${credential}) credential ON credential.user_id = u.id`,
});

const BY_SESSION = selectAccount(
  'account-by-session',
  `SELECT user_id, expires_at, NULL::json AS key FROM sessions
   WHERE token_hash = $1 AND expires_at > now()`,
);
const BY_KEY = selectAccount(
  'account-by-api-key',
  `SELECT user_id, expires_at, json_build_object('id', id, 'scopes', scopes,
     'turnsPerMinute', turns_per_minute, 'concurrentTurns', concurrent_turns) AS key
   FROM api_keys WHERE token_hash = $1 AND (expires_at IS NULL OR expires_at > now())`,
);
const BY_EMAIL = selectAccount(
  'account-by-email',
  'SELECT id AS user_id, NULL::timestamptz AS expires_at, NULL::json AS key FROM users WHERE email = $1',
);

export type FoundAccount = Account & { isActive: boolean };

/** Reads all that a request needs to know of its user, in one statement. */
@Injectable()
export class Accounts {
  constructor(private readonly database: Database) {}

  byToken(token: string): Promise<FoundAccount | undefined> {
    return this.find(token.startsWith(API_KEY_PREFIX) ? BY_KEY : BY_SESSION, hashToken(token));
  }

  byEmail(email: string): Promise<FoundAccount | undefined> {
    return this.find(BY_EMAIL, email);
  }

  private async find(statement: Statement, value: string): Promise<FoundAccount | undefined> {
    const [row] = await this.database.query<AccountRow>(statement, [value]);
    if (!row) return undefined;
    const { id, email, name, role, groupIds, settings, subject, isActive, key } = row;
    return {
      id,
      email,
      name,
      role,
      groupIds,
      subject,
      isActive,
      auth: key ? 'api_key' : 'session',
      key: key ?? undefined,
      expiresAt: row.expiresAt?.getTime() ?? null,
      // Plugins know only Open WebUI's roles, and a filter for users must not miss an author.
      profile: { ...profileOf(row), settings, role: role === 'author' ? 'user' : role },
    };
  }
}
