export * from './certificates.ts';
export * from './dispatcher.ts';
