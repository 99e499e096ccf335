export * from './prepare-host.ts';
