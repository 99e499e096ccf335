export * from './bus.ts';
export * from './bus-server.ts';
export * from './memory-wire.ts';
export * from './nats-wire.ts';
export type { Presence } from './roster.ts';
export type * from './wire.ts';
export { type Identity, natsConfiguration, natsUser, type Role } from './subjects.ts';
