export * from './database.ts';
export * from './embedded.ts';
export * from './generated/client.ts';
export * from './outage.ts';
export * from './postgres.ts';
