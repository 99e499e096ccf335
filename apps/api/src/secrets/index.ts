export * from './placeholders.ts';
export * from './recognition.ts';
export * from './shape.ts';
