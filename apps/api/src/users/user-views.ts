import type { User } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';

import { epochSeconds } from '../http/time.ts';

export type ProfileSource = Omit<User, 'passwordHash' | 'settings' | 'issuer'>;

/** Open WebUI's user record. Plugins index into it, so what Penstock does not keep is null. */
export function profileOf(user: ProfileSource): JsonObject {
  return {
    ...summaryOf(user),
    email: user.email,
    role: user.role,
    is_active: user.isActive,
    created_at: epochSeconds(user.createdAt),
    updated_at: epochSeconds(user.updatedAt),
    last_active_at: null,
    username: null,
    bio: null,
    gender: null,
    date_of_birth: null,
    timezone: null,
    info: null,
    oauth: user.subject && { oidc: { sub: user.subject } },
  };
}

/** What one user may learn of another. */
export function summaryOf(user: ProfileSource): JsonObject {
  return { id: user.id, name: user.name, profile_image_url: user.profileImageUrl };
}
