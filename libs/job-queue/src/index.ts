// `RedisQueue` is at @penstock/job-queue/redis, so that only a cluster loads BullMQ.
export * from './database-queue.ts';
export * from './job-queue.ts';
