export type * from './contracts.ts';
export * from './session.ts';
export * from './outbox.ts';
export * from './timeout.ts';
