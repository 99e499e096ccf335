import { Role } from '@penstock/db';
import { z } from 'zod';

/** Addresses are stored and compared in lower case. */
export const emailText = z.string().trim().toLowerCase().max(320);
export const password = z.string().min(1).max(1024);

const fields = {
  name: z.string().trim().min(1).max(256),
  // Lenient, since addresses inside a company need not have a public domain.
  email: emailText.regex(/^[^\s@]+@[^\s@]+$/, 'Expected an e-mail address'),
  password,
  role: z.enum(Role),
  profile_image_url: z.string().max(262_144).nullish(),
};

export const newUserForm = z.object({ ...fields, role: fields.role.default('pending') });
export type NewUserForm = z.infer<typeof newUserForm>;

/** Open WebUI's form sends an empty password to keep the current one. */
export const userChanges = z
  .object({ ...fields, password: password.or(z.literal('')).nullable(), is_active: z.boolean() })
  .partial();
export type UserChanges = z.infer<typeof userChanges>;

export const roleForm = z.object({ id: z.string(), role: fields.role });
export type RoleForm = z.infer<typeof roleForm>;

export const userSearch = z.object({
  query: z.string().max(320).default(''),
  page: z.coerce.number().int().min(1).max(1_000_000).default(1),
});
export type UserSearch = z.infer<typeof userSearch>;
