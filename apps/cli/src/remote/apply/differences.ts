import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';

import { isObject, type JsonObject, PLACEHOLDER } from '@penstock/protocol';
import { StartupError } from '@penstock/settings';

import type { Installed } from '../plugins.ts';
import type { Wish } from './wishes.ts';

export type Group = { id: string; name: string };

export interface FieldChanges {
  /** Those that are seen to differ. */
  names: string[];
  /** Also has the fields with secrets, which cannot be compared. Null removes a field. */
  form: JsonObject;
}

export function hasOtherSource({ source }: Wish, { hash }: Installed): boolean {
  return createHash('sha256').update(source).digest('hex') !== hash;
}

export function fieldChanges(wanted: JsonObject, present: JsonObject): FieldChanges {
  const form = Object.fromEntries(
    Object.keys({ ...present, ...wanted })
      .map((name) => [name, wanted[name] ?? null] as const)
      .filter(([name, value]) => !isDeepStrictEqual(value, present[name] ?? null)),
  );
  const names = Object.keys(form).filter((name) => !mayEqual(form[name], present[name]));
  return { names, form };
}

function mayEqual(wanted: unknown, present: unknown): boolean {
  if (present === PLACEHOLDER) return wanted !== null && wanted !== undefined;
  if (Array.isArray(wanted) && Array.isArray(present)) {
    return (
      wanted.length === present.length && wanted.every((item, at) => mayEqual(item, present[at]))
    );
  }
  if (!isObject(wanted) || !isObject(present)) return wanted === present;
  return Object.keys({ ...wanted, ...present }).every((name) =>
    mayEqual(wanted[name], present[name]),
  );
}

export function grantsOf({ path, read, write }: Wish, groups: Group[]): Installed['access_grants'] {
  const toGroup = (permission: string) => (name: string) => {
    const found = groups.filter((group) => group.name === name);
    if (found.length !== 1)
      throw new StartupError(`${path}: ${found.length} groups are named "${name}".`);
    return { principal_type: 'group', principal_id: found[0]!.id, permission };
  };
  const everyone = { principal_type: 'user', principal_id: '*', permission: 'read' };
  return [
    ...(read === 'everyone' ? [everyone] : read.map(toGroup('read'))),
    ...write.map(toGroup('write')),
  ];
}

export function sameGrants(...lists: Installed['access_grants'][]): boolean {
  const [one, other] = lists.map(
    (grants) =>
      new Set(
        grants.map((each) => `${each.principal_type} ${each.principal_id} ${each.permission}`),
      ),
  );
  return isDeepStrictEqual(one, other);
}
