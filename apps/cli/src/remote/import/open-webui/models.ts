import { EVERYONE, type Grant, type Sent } from '@penstock/api/imports';

import type { LostFilter } from '../filters.ts';
import { datesOf, type Note, objectIn, type Row, textOf, textsIn } from './rows.ts';
import type { Principals } from './sharing.ts';

interface Context {
  rows: Row[];
  admins: string[];
  members: Map<string, string[]>;
  principals: Principals;
  lostFilters: LostFilter[];
  grantsOn: (row: Row) => Promise<Grant[]>;
  /** Whether a preset was only for those who might also use its base. */
  needsBase: boolean;
}

export async function modelOf(row: Row, context: Context, note: Note): Promise<Sent<'model'>> {
  const { principals, members } = context;
  const [baseId, ownerId] = [textOf(row['base_model_id']), textOf(row['user_id'])];
  let grants = await context.grantsOn(row);
  let userId = principals.user(ownerId);

  // In Penstock a preset opens its base to all who have the preset.
  if (baseId && baseId !== row['id'] && context.needsBase) {
    const readers = await readersOf(baseId, context);
    const narrowed = grants.flatMap((grant) => within(grant, readers, members));
    const isOwnerShutOut =
      !context.admins.includes(ownerId) && within(reader(ownerId), readers, members).length === 0;
    if (isOwnerShutOut) userId = undefined;
    if (isOwnerShutOut || grants.some((grant) => !narrowed.includes(grant))) {
      note(`It is only for those who could also use its base, ${baseId}.`);
    }
    grants = narrowed;
  }

  const own = textsIn(row['meta'], 'filterIds');
  const lost = context.lostFilters.flatMap(({ id, isGlobal }) =>
    isGlobal || own.includes(id) ? id : [],
  );
  if (lost.length > 0) note(`It is switched off, for want of the filters ${lost.join(', ')}.`);
  return {
    ...datesOf(row),
    userId,
    base_model_id: baseId,
    name: textOf(row['name']).trim() || textOf(row['id']),
    meta: objectIn(row, 'meta') as Sent<'model'>['meta'],
    params: objectIn(row, 'params') as Sent<'model'>['params'],
    is_active: Boolean(row['is_active'] ?? true) && lost.length === 0,
    grants: principals.translate(grants, note),
  };
}

/** A model without a row is for administrators alone. */
async function readersOf(id: string, { rows, grantsOn }: Context): Promise<Grant[]> {
  const base = rows.find((row) => row['id'] === id);
  if (!base) return [];
  const grants = (await grantsOn(base)).filter(({ permission }) => permission === 'read');
  return [...grants, reader(textOf(base['user_id']))];
}

/** What is left of a grant when only the readers may have it. */
export function within(grant: Grant, readers: Grant[], members: Map<string, string[]>): Grant[] {
  const isEveryone = (one: Grant): boolean =>
    one.principal_type === 'user' && one.principal_id === EVERYONE;
  const isSame = (one: Grant): boolean =>
    one.principal_type === grant.principal_type && one.principal_id === grant.principal_id;
  const usersOf = ({ principal_type: type, principal_id: id }: Grant): string[] =>
    type === 'user' ? [id] : type === 'group' ? (members.get(id) ?? []) : [];

  const { permission } = grant;
  if (readers.some((one) => isEveryone(one) || isSame(one))) return [grant];
  if (isEveryone(grant)) return readers.map((one) => ({ ...one, permission }));
  const admitted = new Set(readers.flatMap(usersOf));
  const users = usersOf(grant).filter((id) => admitted.has(id));
  if (grant.principal_type === 'user') return users.map(() => grant);
  return users.map((id) => ({ ...reader(id), permission }));
}

function reader(id: string): Grant {
  return { principal_type: 'user', principal_id: id, permission: 'read' };
}
