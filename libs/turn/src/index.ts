export type { Conclusion } from './answer/conclusion.ts';
export * from './conduct.ts';
export type * from './stage.ts';
export { nameTools } from './tools/tool-names.ts';
export { offeredNames } from './tools/native-tools.ts';
