import type { Attributes } from '@opentelemetry/api';
import { millisToHrTime } from '@opentelemetry/core';
import {
  detectResources,
  envDetector,
  type Resource,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import type { SealedItem } from '@penstock/audit';
import type { PluginLog } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';

import { tokensOf } from './ocsf/classes.ts';
import { ocsfEvent } from './ocsf/event.ts';
import type { LogRecord } from './otlp/client.ts';

const AUDIT_SCOPE = { name: 'penstock.audit' };
const OUTPUT_SCOPE = { name: 'penstock.plugins' };
const INFO = { severityNumber: 9, severityText: 'INFO' };
const WARN = { severityNumber: 13, severityText: 'WARN' };

/** Honours `OTEL_SERVICE_NAME` and `OTEL_RESOURCE_ATTRIBUTES`. */
export function resourceOf(own: Attributes = { 'service.name': 'penstock' }): Resource {
  const chosen = detectResources({ detectors: [envDetector] });
  return resourceFromAttributes(own).merge(chosen);
}

export function auditLogRecord(item: SealedItem, resource: Resource): LogRecord {
  const { actor, outcome, trace_id: traceId } = item;
  const failed = outcome === 'failure' || outcome === 'denied';
  const event = ocsfEvent(item);
  const attributes = {
    'log.record.uid': item.id,
    'penstock.sequence': item.sequence,
    'penstock.action': item.action,
    'penstock.outcome': outcome,
    'penstock.plugin.id': item.plugin_id,
    'penstock.plugin.version': item.plugin_version,
    'penstock.hook': item.hook,
    'penstock.turn.id': item.turn_id,
    'user.id': actor?.id,
    'user.email': actor?.email,
    'client.address': actor?.ip,
    'error.type': failed ? event.status_code : undefined,
    ...genAiAttributes(item),
  };
  return {
    ...envelope(new Date(item.time), resource),
    ...(failed ? WARN : INFO),
    instrumentationScope: AUDIT_SCOPE,
    eventName: `penstock.${item.action}`,
    spanContext: traceId
      ? { traceId, spanId: item.id.replaceAll('-', '').slice(-16), traceFlags: 0 }
      : undefined,
    body: present(event),
    attributes: present(attributes),
  };
}

export function outputLogRecord(line: PluginLog, text: string, resource: Resource): LogRecord {
  const attributes = {
    'penstock.plugin.id': line.pluginId,
    'penstock.plugin.version': line.version,
    'penstock.turn.id': line.turnId,
    'user.id': line.userId,
  };
  return {
    ...envelope(line.time, resource),
    ...INFO,
    instrumentationScope: OUTPUT_SCOPE,
    body: text,
    attributes: present(attributes),
  };
}

function envelope(
  time: Date,
  resource: Resource,
): Pick<LogRecord, 'hrTime' | 'hrTimeObserved' | 'resource' | 'droppedAttributesCount'> {
  const [hrTime, hrTimeObserved] = [millisToHrTime(time.getTime()), millisToHrTime(Date.now())];
  return { hrTime, hrTimeObserved, resource, droppedAttributesCount: 0 };
}

function genAiAttributes(item: SealedItem): JsonObject {
  const { action, hook, detail, plugin_id: plugin } = item;
  if (action === 'tool.run') {
    return {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': hook,
      'gen_ai.tool.type': 'function',
    };
  }
  if (action !== 'model.call' && action !== 'pipe.run') return {};
  const tokens = tokensOf(item);
  return {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': plugin ?? 'openai',
    'gen_ai.request.model': detail.model,
    'gen_ai.usage.input_tokens': tokens.prompt_tokens,
    'gen_ai.usage.output_tokens': tokens.completion_tokens,
  };
}

/** OCSF has no nulls, and OTLP would spell each one out. */
function present(object: JsonObject): LogRecord['attributes'] {
  return JSON.parse(JSON.stringify(object, (_, value: unknown) => value ?? undefined));
}
