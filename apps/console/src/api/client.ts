import createFetchClient from 'openapi-fetch';
import createQueryClient from 'openapi-react-query';
import type { SuccessResponseJSON, RequestBodyJSON } from 'openapi-typescript-helpers';

import { words } from '../i18n/words.ts';
import type { paths } from './generated.ts';

type Method = 'get' | 'post' | 'delete';
type Operation<M extends Method, Path extends keyof paths> = NonNullable<paths[Path][M]>;

/** What a route answers, such as `Answer<'get', '/api/v1/auths'>`. */
export type Answer<M extends Method, Path extends keyof paths> = SuccessResponseJSON<
  Operation<M, Path>
>;
/** What a route takes. */
export type Form<Path extends keyof paths> = RequestBodyJSON<Operation<'post', Path>>;

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 if the server gave no answer. */
    readonly status: number,
    /** The turn that was refused. */
    readonly turn?: string,
  ) {
    super(message);
  }
}

/** `fetch`, for which anything but success is an `ApiError` with the server's reason. */
export async function send(request: Request | string, init?: RequestInit): Promise<Response> {
  const response = await fetch(request, init).catch((error: unknown) => {
    throw error instanceof TypeError ? new ApiError(words('unreachable'), 0) : error;
  });
  if (response.ok) return response;
  const { detail } = (await response.json().catch(() => ({}))) as { detail?: string };
  const turn = response.headers.get('x-turn-id') ?? undefined;
  throw new ApiError(detail ?? `HTTP ${response.status}`, response.status, turn);
}

/** For a call outside a component: `http.GET('/api/v1/auths')`. */
export const http = createFetchClient<paths>({ fetch: send });

/** For components: `api.useQuery('get', '/api/v1/groups')`, and `api.useMutation`. */
export const api = createQueryClient(http);
