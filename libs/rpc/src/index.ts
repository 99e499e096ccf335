export type * from './contracts.ts';
export * from './session.ts';
