export { Environments } from './environments.ts';
export { type Facilities, PluginRuntime } from './plugin-runtime.ts';
export { checkOutputSize, outputTooLarge } from './output-limit.ts';
export { CallSlots } from './process/call-slots.ts';
export { faultOfExit, limitsOf } from './process/confinement.ts';
export { readLines } from './process/lines.ts';
export type { HostedPlugin } from './session/hosted-plugin.ts';
export * from './worker.ts';
