export type { Caller } from './errand.ts';
export { ToolServers } from './tool-servers.ts';
