import { Role, type User } from '@penstock/db';
import { epochSeconds } from '@penstock/protocol';
import { z } from 'zod';

export type ProfileSource = Omit<User, 'passwordHash' | 'settings' | 'issuer'>;

const userSummary = z.object({ id: z.string(), name: z.string(), profile_image_url: z.string() });

export const userProfile = userSummary
  .extend({
    email: z.string(),
    role: z.enum(Role),
    is_active: z.boolean(),
    created_at: z.int(),
    updated_at: z.int(),
    oauth: z.object({ oidc: z.object({ sub: z.string() }) }).nullable(),
  })
  .loose();
export type UserProfile = z.infer<typeof userProfile>;

const userRecord = userProfile.extend({ group_ids: z.array(z.string()) });
export type UserRecord = z.infer<typeof userRecord>;

export const userList = z.object({ users: z.array(userRecord), total: z.int() });
export type UserList = z.infer<typeof userList>;

/** Open WebUI's user record. Plugins index into it, so what Penstock does not keep is null. */
export function profileOf(user: ProfileSource): UserProfile {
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
    oauth: user.subject ? { oidc: { sub: user.subject } } : null,
  };
}

/** What one user may learn of another. */
export function summaryOf(user: ProfileSource): z.infer<typeof userSummary> {
  return { id: user.id, name: user.name, profile_image_url: user.profileImageUrl };
}
