import type { Answer } from '../api/client.ts';

export type Grant = Answer<'get', '/api/v1/knowledge/{id}'>['access_grants'][number];

/** The user id that stands for everyone who is signed in. */
export const EVERYONE = '*';
