export * from './checkout.ts';
export type { Pool, Pools } from './pools.ts';
export * from './settings.ts';
