import {
  EVERYONE,
  type Grant,
  grant,
  grantsFrom,
  type Groundwork,
  type Result,
  sharingFields,
} from '@penstock/api/imports';
import type { PluginKind } from '@penstock/protocol';

import { decoded, listOf, type Note, type Row, Unmovable } from './rows.ts';

type PrincipalType = Grant['principal_type'];

/** Null is public, and a row without the column is private. */
export function grantsInColumn(type: string, row: Row): Grant[] {
  if (!('access_control' in row)) return [];
  const { data: control } = sharingFields.access_control.safeParse(decoded(row['access_control']));
  if (control === undefined) throw new Unmovable('Its "access_control" cannot be read.');
  // Such a note was listed only for its owner, and here it would be listed for everyone.
  if (type === 'note' && control === null) return [];
  return grantsFrom({ access_control: control })!;
}

/** Who Open WebUI's users and groups are in Penstock. */
export class Principals {
  private readonly ids: Record<PrincipalType, Map<unknown, string>>;

  constructor({ user, group }: Pick<Groundwork, PrincipalType>) {
    this.ids = { user: new Map(user), group: new Map(group) };
  }

  learn(type: PrincipalType, { id, target }: Result): void {
    if (target) this.ids[type].set(id, target);
  }

  user(id: unknown): string | undefined {
    return this.ids.user.get(id);
  }

  /** For what is nobody's but its owner's. */
  owner(row: Row): string {
    const id = this.user(row['user_id']);
    if (id) return id;
    throw new Unmovable(`Its owner, ${String(row['user_id'])}, has not been moved.`);
  }

  /** Drops a grant to anyone who has not been moved, so that sharing can only narrow. */
  translate(grants: unknown[], note: Note): Grant[] {
    const translated = new Map<string, Grant>();
    for (const given of grants) {
      const { data } = grant.safeParse(given);
      if (!data) {
        note('It is no longer open to people who are not signed in.');
        continue;
      }
      const { principal_type: type, principal_id: old, permission } = data;
      const id = type === 'user' && old === EVERYONE ? old : this.ids[type].get(old);
      if (id) translated.set(`${type} ${id} ${permission}`, { ...data, principal_id: id });
      else note(`The ${type} ${old} has not been moved, and loses ${permission} access.`);
    }
    return [...translated.keys()].toSorted().map((key) => translated.get(key)!);
  }

  /** Open WebUI does not share functions. A pipe's models are shared as models. */
  ofExport(entry: Row, kind: PluginKind, note: Note): Grant[] {
    if (kind === 'function') return [];
    const listed = 'access_grants' in entry;
    return this.translate(
      listed ? listOf(entry['access_grants']) : grantsInColumn(kind, entry),
      note,
    );
  }
}
