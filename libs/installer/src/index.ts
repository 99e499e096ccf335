export * from './confined-installer.ts';
export * from './environment-cache.ts';
export type * from './toolchain.ts';
