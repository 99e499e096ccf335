export * from './daemon.ts';
export * from './servers.ts';
export * from './services.ts';
export * from './programs.ts';
export * from './postgres.ts';
