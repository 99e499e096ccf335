import { createDecipheriv, createHash, createHmac } from 'node:crypto';

import type { Grant, Sent } from '@penstock/api/imports';
import { isObject, type JsonObject, parsedJson, type PluginKind } from '@penstock/protocol';

import { decoded, fieldsOf, objectIn, type Row, type Rows, textOf, Unmovable } from './rows.ts';
import type { Principals } from './sharing.ts';

/** Every Fernet token begins so. */
const ENCRYPTED = /^"?gAAAAA/;

export function pluginOf(row: Row, grants: Grant[], principals: Principals): Sent<PluginKind> {
  const { id, content } = row;
  if (typeof id !== 'string' || typeof content !== 'string') {
    throw new Unmovable('It is no plugin: it needs an "id" and a "content".');
  }
  // Penstock reads the manifest from the source.
  const { manifest: _, ...meta } = objectIn(row, 'meta');
  return {
    id: id.toLowerCase(),
    userId: principals.user(row['user_id']),
    name: textOf(row['name']).trim() || id,
    content,
    meta: meta as Sent<PluginKind>['meta'],
    grants,
    valves: row['valves'] == null ? undefined : valvesOf(row['valves']),
    isActive: switchOf(row['is_active']),
    isGlobal: switchOf(row['is_global']),
    startsOn: false,
  };
}

function switchOf(value: unknown): boolean | undefined {
  return value == null ? undefined : value === true || value === 1;
}

/** Open WebUI keeps them among each user's settings. */
export async function* userValvesIn(
  users: Rows,
  kind: PluginKind,
): AsyncGenerator<{ id: string; pluginId: string; userId: unknown; valves: unknown }> {
  for await (const { id: userId, settings } of users.rows) {
    const byPlugin = fieldsOf(fieldsOf(fieldsOf(decoded(settings))[`${kind}s`])['valves']);
    for (const [pluginId, valves] of Object.entries(byPlugin)) {
      if (isObject(valves) && Object.keys(valves).length === 0) continue;
      yield { id: `${pluginId}/${String(userId)}`, pluginId, userId, valves };
    }
  }
}

export function valvesOf(stored: unknown, secret = process.env['WEBUI_SECRET_KEY']): JsonObject {
  if (!ENCRYPTED.test(textOf(stored))) return objectIn({ valves: stored }, 'valves');
  const valves = secret && parsedJson(decrypted(textOf(stored).replaceAll('"', ''), secret));
  if (isObject(valves)) return valves;
  throw new Unmovable("Its valves are encrypted. Set WEBUI_SECRET_KEY to Open WebUI's.");
}

/** A Fernet token is 9 bytes of version and time, an IV, AES-CBC text and an HMAC. Empty if forged. */
function decrypted(token: string, secret: string): string {
  const isKey = secret.length === 44;
  const key = isKey
    ? Buffer.from(secret, 'base64url')
    : createHash('sha256').update(secret).digest();
  const bytes = Buffer.from(token, 'base64url');
  const [signed, signature] = [bytes.subarray(0, -32), bytes.subarray(-32)];
  if (!createHmac('sha256', key.subarray(0, 16)).update(signed).digest().equals(signature))
    return '';
  const cipher = createDecipheriv('aes-128-cbc', key.subarray(16), signed.subarray(9, 25));
  return Buffer.concat([cipher.update(signed.subarray(25)), cipher.final()]).toString();
}
