export * from './chat.ts';
export * from './contract.ts';
export * from './fault.ts';
export * from './frame.ts';
export * from './host.ts';
export * from './jobs.ts';
export * from './plugin.ts';
export * from './workers.ts';
