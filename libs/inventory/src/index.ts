export * from './bill-of-materials.ts';
export type { Concern } from './concerns.ts';
export * from './inventory.ts';
export * from './reviews.ts';
