/** Loading these from their hundreds of files is most of a service's start, so they are bundled. */
const INLINED =
  /^(@(nestjs|fastify|nats-io|opentelemetry)\/|@prisma\/adapter-pg$|(bullmq|execa|fastify|ioredis|pg|rxjs|semver|undici|zod)(\/|$))/;
/** What those import, but cannot be moved: it is native, or reads files beside its own. */
const FIXED = /^(msgpackr-extract|pg-native|pino|swagger-ui-dist)(\/|$)/;
const OWN = /^([./\0]|@penstock\/|@oxc-project\/runtime)/;

const isLibrary = (file = '') => file.includes('/node_modules/');

export const inlining = {
  external: (name, importer) =>
    isLibrary(importer) ? FIXED.test(name) : !OWN.test(name) && !INLINED.test(name),
  // Nest names every transport that it supports, and loads one only when asked to.
  onLog: (level, log, report) => {
    if (!isLibrary(log.id)) report(level, log);
  },
};
