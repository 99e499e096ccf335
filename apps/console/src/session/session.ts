import { type LoaderFunctionArgs, redirect, useRouteLoaderData } from 'react-router';

import { type Answer, http } from '../api/client.ts';
import { isUnauthorized, signInAddress } from '../api/queries.ts';

export type Session = Answer<'get', '/api/v1/auths'>;

export async function requireSession({ request }: LoaderFunctionArgs): Promise<Session | Response> {
  try {
    return (await http.GET('/api/v1/auths')).data!;
  } catch (error) {
    if (isUnauthorized(error)) return redirect(signInAddress(new URL(request.url)));
    throw error;
  }
}

export function useSession(): Session {
  return useRouteLoaderData<Session>('session')!;
}

/** Loading the page anew leaves nothing of this user's in memory. */
export async function signOut(): Promise<void> {
  await http.POST('/api/v1/auths/signout');
  location.assign('/sign-in');
}
