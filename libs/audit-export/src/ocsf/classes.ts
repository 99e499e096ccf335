import { isIP } from 'node:net';

import type { SealedItem } from '@penstock/audit';
import type { JsonObject } from '@penstock/protocol';

type Activity = [id: number, name: string];

/** An event's class, and the fields that the class asks for. */
export interface Classification {
  class_uid: number;
  activity: Activity;
  severity?: number;
  profiles?: string[];
  fields: JsonObject;
}

const PENSTOCK = { name: 'Penstock' };
const OTHER = 99;

const SESSIONS: Record<string, Activity> = {
  'auth.signin': [1, 'Logon'],
  'auth.signout': [2, 'Logoff'],
};
const FINDINGS: Record<string, string> = {
  'sandbox.kill': 'A plugin was killed for passing a limit',
  'audit.export_refused': 'The receiver did not take some audit records',
};
/** Actions on these change something that is kept, unless they are among the `USES`. */
const ENTITIES =
  /^(api_key|chat|connections|file|group|key|knowledge|memory|model|note|password|pipeline|plugin|policy|session|settings|tasks|tool_server|user|user_valves|valves)\.|^auth\.signup$/;
const USES =
  /\.(access|build|call|check_valves|describe|list|list_models|list_options|load|read|search|try)$/;

export function classify(item: SealedItem): Classification {
  const { action } = item;
  if (Object.hasOwn(SESSIONS, action)) return authentication(item);
  if (Object.hasOwn(FINDINGS, action)) return finding(item);
  if (action === 'sandbox.connect') return connection(item);
  if (action === 'audit.heartbeat') {
    return { class_uid: 6002, activity: [OTHER, 'Heartbeat'], fields: { app: PENSTOCK } };
  }
  return ENTITIES.test(action) && !USES.test(action) ? change(item) : invocation(item);
}

function authentication(item: SealedItem): Classification {
  const user = userOf(item) ?? { name: textOf(item.detail.email) ?? 'unknown' };
  const fields = { user, service: PENSTOCK, src_endpoint: sourceOf(item) };
  return { class_uid: 3002, activity: SESSIONS[item.action]!, fields };
}

function finding(item: SealedItem): Classification {
  const info = { uid: item.id, title: FINDINGS[item.action] };
  // In this class, the status says how far an analyst has got.
  const fields = { finding_info: info, resources: resourcesOf(item), status_id: 1, status: 'New' };
  return { class_uid: 2004, activity: [1, 'Create'], severity: 4, fields };
}

function connection({ detail, outcome, plugin_id: plugin }: SealedItem): Classification {
  const host = String(detail.host);
  const destination = { [isIP(host) ? 'ip' : 'name']: host, port: detail.port };
  const fields = {
    src_endpoint: { svc_name: plugin },
    dst_endpoint: destination,
    count: detail.count,
  };
  return { class_uid: 4001, activity: outcome === 'denied' ? [5, 'Refuse'] : [1, 'Open'], fields };
}

function change(item: SealedItem): Classification {
  const [type, verb] = item.action.split('.') as [string, string];
  const { detail, plugin_id: plugin, plugin_version: version } = item;
  const uid = plugin ?? textOf(detail[`${type}_id`] ?? detail.id ?? detail.user_id) ?? type;
  const created = verb === 'create' || verb === 'signup';
  return {
    class_uid: 3004,
    activity: created ? [1, 'Create'] : verb.startsWith('delete') ? [4, 'Delete'] : [3, 'Update'],
    profiles: ['host'],
    fields: { entity: { type, uid, version }, actor: actorOf(item), src_endpoint: sourceOf(item) },
  };
}

function invocation(item: SealedItem): Classification {
  const fields = {
    api: { operation: item.action, service: PENSTOCK },
    actor: actorOf(item),
    src_endpoint: sourceOf(item),
    resources: resourcesOf(item),
  };
  const plain: Classification = { class_uid: 6003, activity: [OTHER, item.action], fields };
  const model = textOf(item.detail.model);
  if (!model) return plain;

  const { prompt_tokens, completion_tokens, total_tokens } = tokensOf(item);
  const ai = {
    ai_model: { name: model, ai_provider: item.plugin_id ?? 'openai' },
    message_context: {
      uid: item.id,
      service: PENSTOCK,
      prompt_tokens,
      completion_tokens,
      total_tokens,
    },
  };
  return { ...plain, profiles: ['ai_operation'], fields: { ...fields, ...ai } };
}

/** A provider may put anything in `usage`. */
export function tokensOf({ detail }: SealedItem): Partial<Record<string, number>> {
  const counts = Object.entries(detail.usage ?? {}).filter(([, count]) => Number.isInteger(count));
  return Object.fromEntries(counts) as Record<string, number>;
}

function userOf({ actor }: SealedItem): JsonObject | undefined {
  return actor ? { uid: actor.id, name: actor.email } : undefined;
}

function actorOf(item: SealedItem): JsonObject {
  return item.actor ? { user: userOf(item) } : { app_name: PENSTOCK.name };
}

function sourceOf({ actor, detail }: SealedItem): JsonObject {
  const ip = actor?.ip ?? String(detail.ip);
  return isIP(ip) ? { ip } : { svc_name: 'penstock' };
}

function resourcesOf({
  plugin_id: uid,
  plugin_version: version,
  hook,
}: SealedItem): JsonObject[] | undefined {
  return uid ? [{ type: 'plugin', uid, version, name: hook ?? uid }] : undefined;
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}
