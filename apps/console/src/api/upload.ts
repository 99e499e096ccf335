import { type Answer, send } from './client.ts';

export async function upload(file: File): Promise<Answer<'post', '/api/v1/files'>> {
  const body = new FormData();
  body.set('file', file);
  const response = await send('/api/v1/files/', { method: 'POST', body });
  return (await response.json()) as Answer<'post', '/api/v1/files'>;
}
