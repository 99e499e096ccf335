import type { UseQueryOptions } from '@tanstack/react-query';

/** A value with its `ETag`. Sent back as `If-Match`, that keeps a save from undoing another's. */
export interface Revision<Value> {
  value: Value;
  headers: { 'if-match'?: string };
}

/** For a form, which must not change under its user's hands: read when opened, and after a save. */
export function revisionQuery<Value>(
  queryKey: unknown[],
  read: () => Promise<{ data?: Value; response: Response }>,
): UseQueryOptions<Revision<Value>> {
  const queryFn = async (): Promise<Revision<Value>> => {
    const { data, response } = await read();
    return { value: data!, headers: { 'if-match': response.headers.get('etag') ?? undefined } };
  };
  return { queryKey, queryFn, gcTime: 0, refetchOnWindowFocus: false };
}
