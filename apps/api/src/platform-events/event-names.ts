import type { Actor, AuditEvent } from '@penstock/audit';
import type { JsonObject } from '@penstock/protocol';

export interface PlatformEvent {
  /** Such as `user.created`. */
  name: string;
  actor: Actor | null;
  subject?: string | null;
  /** Identifiers only: never a chat's text or a secret. */
  data: JsonObject;
}

/** Open WebUI's names for the audit's actions. `*` is the plugin's kind. */
const NAMES = new Map([
  ['auth.signin', 'auth.login'],
  ['auth.signout', 'auth.logout'],
  ['password.update', 'auth.password_changed'],
  ['api_key.create', 'auth.api_key.created'],
  ['api_key.delete', 'auth.api_key.deleted'],
  ['user.create', 'user.created'],
  ['user.update', 'user.updated'],
  ['user.delete', 'user.deleted'],
  ['settings.update', 'user.settings_updated'],
  ['group.create', 'group.created'],
  ['group.update', 'group.updated'],
  ['group.delete', 'group.deleted'],
  ['group.add_users', 'group.member_added'],
  ['group.remove_users', 'group.member_removed'],
  ['connections.update', 'config.connections.updated'],
  ['model.create', 'model.created'],
  ['model.update', 'model.updated'],
  ['model.delete', 'model.deleted'],
  ['plugin.create', '*.created'],
  ['plugin.update', '*.updated'],
  ['plugin.approve', '*.updated'],
  ['plugin.rollback', '*.updated'],
  ['plugin.kill', '*.disabled'],
  ['plugin.delete', '*.deleted'],
  ['valves.update', '*.valves_updated'],
  ['chat.create', 'chat.created'],
  ['chat.delete', 'chat.deleted'],
  ['chat.delete_all', 'chat.deleted_all'],
  ['file.create', 'file.uploaded'],
  ['file.update', 'file.content_updated'],
  ['file.delete', 'file.deleted'],
]);

const SUBJECT_KEYS = ['chat_id', 'file_id', 'group_id', 'user_id', 'model'];

/** The event that a successful change stands for, if any. */
export function eventFor({
  action,
  actor,
  pluginId,
  detail = {},
}: AuditEvent): PlatformEvent | undefined {
  const toggled = detail.is_active ? '*.enabled' : '*.disabled';
  const pattern = action === 'plugin.toggle' ? toggled : NAMES.get(action);
  // What a plugin does is no event, or an `Event` function could set itself off without end.
  if (!pattern || (pluginId !== undefined && !pattern.startsWith('*'))) return undefined;
  const named = SUBJECT_KEYS.map((key) => detail[key]).find((id) => typeof id === 'string');
  const name = pattern.replace('*', String(detail.kind));
  return { name, actor, subject: pluginId ?? named ?? actor?.id, data: detail };
}
