export type * from './contract.ts';
export { gpuDevices } from './confinement/gpu.ts';
export { egressGrant } from './egress/grants.ts';
export { prepareSandbox } from './prepare.ts';
export type { SandboxSettings } from './settings.ts';
export * from './short-run.ts';
