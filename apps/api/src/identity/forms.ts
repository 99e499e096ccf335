import { Role } from '@penstock/db';
import { z } from 'zod';

import { emailText, newUserForm, password } from '../users/user-forms.ts';

export const signInForm = z.object({ email: emailText, password: z.string().max(1024) });
export type SignInForm = z.infer<typeof signInForm>;

export const signUpForm = newUserForm
  .omit({ role: true })
  .extend({ setup_token: z.string().max(1024).default('') });
export type SignUpForm = z.infer<typeof signUpForm>;

export const passwordForm = z.object({ password, new_password: password });
export type PasswordForm = z.infer<typeof passwordForm>;

export const sessionView = z.object({
  token: z.string(),
  token_type: z.literal('Bearer'),
  expires_at: z.number().nullable(),
  id: z.string(),
  email: z.string(),
  name: z.string(),
  role: z.enum(Role),
  profile_image_url: z.string(),
  permissions: z.object({}),
});
export type SessionView = z.infer<typeof sessionView>;
