export * from './audit-log.ts';
export * from './records.ts';
export { Chain } from './chain/chain.ts';
export * from './chain/export-cursor.ts';
export * from './chain/pruning.ts';
export * from './chain/sealer.ts';
export { type Breach, type Verdict, verify } from './chain/verification.ts';
export * from './item.ts';
