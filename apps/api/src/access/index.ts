export * from './grants.ts';
export * from './sharing.ts';
