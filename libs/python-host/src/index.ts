export { prepareEnvironment, prepareUv } from './environment.ts';
export * from './plugin-environments/plugin-environments.ts';
export * from './prepare-host.ts';
export type { Document } from './document-reader.ts';
export type { PourFile } from './code-interpreter.ts';
