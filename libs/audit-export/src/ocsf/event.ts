import type { SealedItem } from '@penstock/audit';
import type { JsonObject } from '@penstock/protocol';

import { classify } from './classes.ts';

const STATUS = {
  success: { status_id: 1, status: 'Success' },
  failure: { status_id: 2, status: 'Failure' },
  denied: { status_id: 2, status: 'Failure' },
  cancelled: { status_id: 99, status: 'Cancelled' },
  started: { status_id: 0, status: 'Unknown' },
};
const SEVERITIES = ['Unknown', 'Informational', 'Low', 'Medium', 'High'];

/** A record as an OCSF 1.8 event. What the schema has no place for is under `unmapped`. */
export function ocsfEvent(item: SealedItem): JsonObject {
  const { class_uid: uid, activity, severity, profiles, fields } = classify(item);
  const { action, outcome, plugin_id, plugin_version, hook, trace_id, digest, actor, detail } =
    item;
  const severityId = severity ?? (outcome === 'denied' ? 3 : outcome === 'failure' ? 2 : 1);
  const error = detail.error as { code?: string; message?: string } | undefined;
  return {
    category_uid: Math.floor(uid / 1000),
    class_uid: uid,
    activity_id: activity[0],
    activity_name: activity[1],
    type_uid: uid * 100 + activity[0],
    time: Date.parse(item.time),
    duration: item.duration_ms === null ? undefined : Math.round(item.duration_ms),
    severity_id: severityId,
    severity: SEVERITIES[severityId],
    message: [action, plugin_id, hook, outcome].filter(Boolean).join(' '),
    ...STATUS[outcome],
    status_code: error?.code ?? outcome,
    status_detail: error?.message,
    metadata: {
      version: '1.8.0',
      product: { name: 'Penstock', vendor_name: 'Penstock' },
      log_name: 'audit',
      event_code: action,
      uid: item.id,
      sequence: item.sequence,
      correlation_uid: item.turn_id,
      profiles,
    },
    ...fields,
    unmapped: { outcome, plugin_id, plugin_version, hook, trace_id, digest, actor, detail },
  };
}
