import { type ApiKey, Scope } from '@penstock/db';
import { epochSeconds } from '@penstock/protocol';
import { z } from 'zod';

const YEAR_3000 = 32_503_680_000;
const limit = z.int32().positive().nullish();

export const keyForm = z.strictObject({
  name: z.string().trim().min(1).max(256),
  scopes: z
    .array(z.enum(Scope))
    .min(1)
    .default(['chat'])
    .transform((given): Scope[] => {
      const scopes = new Set(given);
      return scopes.has('delegate') ? [...scopes.add('chat')] : [...scopes];
    }),
  expires_at: z
    .int()
    .refine(
      (time) => time * 1000 > Date.now() && time < YEAR_3000,
      'Expected a time in the future, in seconds since 1970',
    )
    .nullish(),
  turns_per_minute: limit,
  concurrent_turns: limit,
});
export type KeyForm = z.infer<typeof keyForm>;

export const keyView = z.object({
  id: z.string(),
  user_id: z.string(),
  name: z.string(),
  hint: z.string(),
  scopes: z.array(z.enum(Scope)),
  turns_per_minute: z.int().nullable(),
  concurrent_turns: z.int().nullable(),
  expires_at: z.int().nullable(),
  created_at: z.int(),
});
export type KeyView = z.infer<typeof keyView>;

export function keyRecord(key: ApiKey): KeyView {
  return {
    id: key.id,
    user_id: key.userId,
    name: key.name,
    hint: key.hint,
    scopes: key.scopes,
    turns_per_minute: key.turnsPerMinute,
    concurrent_turns: key.concurrentTurns,
    expires_at: key.expiresAt && epochSeconds(key.expiresAt),
    created_at: epochSeconds(key.createdAt),
  };
}
