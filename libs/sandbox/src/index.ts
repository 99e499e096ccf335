export type * from './contract.ts';
export { egressGrant } from './egress/grants.ts';
export { prepareSandbox, type SandboxSettings } from './prepare.ts';
