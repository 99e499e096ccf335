export { auditLogRecord, outputLogRecord, resourceOf } from './log-records.ts';
export { openOtlp, type OtlpClient } from './otlp/client.ts';
export type { Receipt } from './otlp/receipt.ts';
export { readOtlpSettings } from './otlp/settings.ts';
