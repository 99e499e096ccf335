import { Injectable, PayloadTooLargeException } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import type { Prisma } from '@penstock/db';
import { isObject, jsonBytes, type JsonObject, jsonObject } from '@penstock/protocol';

/** Settings are read with each request and travel to each plugin, so they have to stay small. */
const MAX_KILOBYTES = 256;

@Injectable()
export class UserSettings {
  constructor(private readonly audit: AuditLog) {}

  /** Changes only the settings that are named, at any depth, and resolves with all of them. */
  update(changes: JsonObject, actor: Actor): Promise<JsonObject> {
    const where = { id: actor.id };
    return this.audit.change({ action: 'settings.update', actor }, async (tx) => {
      // Reading by way of a write locks the row, so that overlapping updates lose nothing.
      const user = await tx.user.update({ where, data: { updatedAt: new Date() } });
      const settings = merged(jsonObject.parse(user.settings), changes);
      requireSmall(settings);
      await tx.user.update({ where, data: { settings: settings as Prisma.InputJsonObject } });
      return settings;
    });
  }
}

export function requireSmall(settings: JsonObject): void {
  if (jsonBytes(settings) > MAX_KILOBYTES * 1024) {
    throw new PayloadTooLargeException(`A user's settings may be at most ${MAX_KILOBYTES} KB.`);
  }
}

function merged(current: JsonObject, changes: JsonObject): JsonObject {
  const changed = Object.entries(changes).map(([key, value]): [string, unknown] => {
    const old = current[key];
    return [key, isObject(old) && isObject(value) ? merged(old, value) : value];
  });
  return { ...current, ...Object.fromEntries(changed) };
}
