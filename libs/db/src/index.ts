export * from './builds.ts';
export * from './database.ts';
export * from './embedded.ts';
export * from './failures.ts';
export * from './generated/client.ts';
export * from './postgres.ts';
export * from './sealed-columns.ts';
export * from './moving.ts';
