export * from './node-environments.ts';
export * from './host-command.ts';
