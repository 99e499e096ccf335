export { textOf } from '@penstock/protocol';
export { z } from 'zod';

export type * from './chat.ts';
export type * from './context.ts';
export type * from './platform.ts';
export * from './plugins.ts';
export * from './helpers.ts';
