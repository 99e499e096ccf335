export * from './audit-log.ts';
export * from './records.ts';
