export * from './code-interpreter.ts';
export * from './document-reader.ts';
export { prepareEnvironment, prepareUv } from './environment.ts';
export * from './plugin-environments/python-environments.ts';
export * from './prepare-host.ts';
