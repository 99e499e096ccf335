export * from './placeholders.ts';
export * from './shape.ts';
