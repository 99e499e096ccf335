import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { toast } from 'sonner';

import { ApiError, http } from './client.ts';

declare module '@tanstack/react-query' {
  interface Register {
    mutationMeta: {
      /** Set by a form that shows the error itself. Otherwise it is a toast. */
      showsError?: boolean;
      /** Set for a change that makes nothing on the page stale. */
      keepsQueries?: boolean;
    };
  }
}

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: 10_000,
      retry: (count, error) => count < 2 && isPassing(error),
      networkMode: 'always',
    },
    mutations: { networkMode: 'always' },
  },
  queryCache: new QueryCache({ onError: leaveIfSignedOut }),
  mutationCache: new MutationCache({
    // Reading the page's few queries again is cheaper than knowing which of them a change touches.
    onSuccess: (_data, _given, _context, { meta }) =>
      meta?.keepsQueries ? undefined : queryClient.invalidateQueries(),
    onError: (error, _given, _context, { meta }) => {
      if (!meta?.showsError) toast.error(error.message);
      leaveIfSignedOut(error);
    },
  }),
});

export function signInAddress({ pathname, search }: Pick<URL, 'pathname' | 'search'>): string {
  return pathname === '/' ? '/sign-in' : `/sign-in?next=${encodeURIComponent(pathname + search)}`;
}

export function isUnauthorized(error: unknown): boolean {
  return error instanceof ApiError && error.status === 401;
}

function isPassing(error: Error): boolean {
  return error instanceof ApiError && (error.status === 0 || error.status > 500);
}

/** A 401 can also mean a wrong role or password, so the session is asked after. */
function leaveIfSignedOut(error: Error): void {
  if (!isUnauthorized(error) || location.pathname === '/sign-in') return;
  http.GET('/api/v1/auths').catch((reason: unknown) => {
    if (isUnauthorized(reason)) location.assign(signInAddress(location));
  });
}
