export * from './grants.ts';
export * from './sharing.ts';
export * from './reach.ts';
