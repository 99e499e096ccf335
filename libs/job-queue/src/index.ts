export * from './database-queue.ts';
export * from './job-queue.ts';
export * from './redis-queue.ts';
