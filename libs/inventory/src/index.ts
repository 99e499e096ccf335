export * from './bill-of-materials.ts';
export * from './inventory.ts';
export * from './reviews.ts';
export { PLUGIN_CALLS } from './usage.ts';
