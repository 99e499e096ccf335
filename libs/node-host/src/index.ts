export * from './node-environments.ts';
export * from './host-command.ts';
export { NODE_LIBRARIES } from './host-command.ts';
