// What also works outside Vitest.
export * from './client.ts';
export * from './deployment.ts';
export * from './loose.ts';
export * from './model/replies.ts';
export * from './model/scripted-model.ts';
export * from './model/steps.ts';
export * from './npm-registry.ts';
export * from './package-index.ts';
export * from './penstock.ts';
export * from './plugins.ts';
export * from './scratch-cache.ts';
export * from './turn.ts';
export { OtlpReceiver, recordsIn } from './otlp-receiver.ts';
export * from './http-stand-in.ts';
export * from './mcp-stand-in.ts';
export { emptyDatabase } from './empty-database.ts';
