export * from './listings.ts';
export * from './registered-servers.ts';
