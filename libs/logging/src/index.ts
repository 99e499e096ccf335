import type { LoggerService } from '@nestjs/common';
import { pino, stdTimeFunctions } from 'pino';

/** One JSON object a line. Whatever concerns a turn carries its `turn_id`. */
export const log = pino({
  timestamp: stdTimeFunctions.isoTime,
  formatters: { level: (level) => ({ level }) },
});

/** Nest's own start-up chatter is only of use when debugging. */
export const nestLogger: LoggerService = {
  log: (message: unknown) => log.debug(message),
  warn: (message: unknown) => log.warn(message),
  error: (message: unknown, stack?: unknown) => log.error({ stack }, String(message)),
};
