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
