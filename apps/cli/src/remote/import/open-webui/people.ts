import type { Sent } from '@penstock/api/imports';
import { isObject, type JsonObject } from '@penstock/protocol';
import { StartupError } from '@penstock/settings';

import {
  datesOf,
  decoded,
  fieldsOf,
  listOf,
  type Note,
  objectIn,
  type Row,
  textOf,
} from './rows.ts';
import type { Principals } from './sharing.ts';

const MAX_PICTURE_CHARACTERS = 262_144;
/** A user's own servers, with their keys. */
const OWN_SERVERS = ['directConnections', 'toolServers', 'terminalServers'];

/** A subject means something only to the provider that gave it, so none is linked on a guess. */
export function signOnProvider(
  discoveryUrl: unknown,
  { issuer, signOn }: { issuer: string | null; signOn?: string },
): string | undefined {
  if (signOn && !issuer)
    throw new StartupError('--sign-on needs PENSTOCK_OIDC_ISSUER on the server.');
  const issuers = `${issuer?.replace(/\/$/, '')}/.well-known/openid-configuration`;
  return signOn?.toLowerCase() ?? (discoveryUrl === issuers ? 'oidc' : undefined);
}

export function userOf(
  row: Row,
  auth: Row | undefined,
  provider: string | undefined,
  note: Note,
): Sent<'user'> {
  const { role } = row;
  const isKnownRole = role === 'admin' || role === 'user' || role === 'pending';
  if (!isKnownRole) note(`The role "${String(role)}" has become "pending".`);

  const subjects = subjectsOf(row);
  for (const name of subjects.keys()) {
    if (name !== provider) note(`The sign-on link to "${name}" is not kept. See --sign-on.`);
  }
  const picture = textOf(row['profile_image_url']);
  if (picture.length > MAX_PICTURE_CHARACTERS) note('The picture is too large to keep.');
  return {
    ...datesOf(row),
    email: textOf(row['email']),
    name: textOf(row['name']).trim() || textOf(row['email']),
    role: isKnownRole ? role : 'pending',
    isActive: auth ? Boolean(auth['active']) : true,
    passwordHash: passwordOf(auth, role === 'admin' || role === 'user', note),
    subject: subjects.get(provider ?? '') ?? null,
    profile_image_url: (picture.length <= MAX_PICTURE_CHARACTERS && picture) || null,
    settings: settingsOf(row, note),
  };
}

/**
 * A password alone must not open an account that also took a second factor. And anyone may have
 * signed up under another's address, whose first sign-on here would give that account a role.
 */
function passwordOf(auth: Row | undefined, isApproved: boolean, note: Note): string | null {
  if (isApproved && !fieldsOf(decoded(auth?.['mfa']))['secret'])
    return textOf(auth?.['password']) || null;
  const reason = isApproved ? 'Penstock has no second factor' : 'the account is not approved';
  note(`The password is not kept, since ${reason}. Use single sign-on, or set one.`);
  return null;
}

/** Older releases have one link, as `provider@subject`. */
function subjectsOf(row: Row): Map<string, string> {
  const [, provider, subject] = /^([^@]+)@(.+)$/s.exec(textOf(row['oauth_sub'])) ?? [];
  const links = Object.entries(objectIn(row, 'oauth')).flatMap(([name, link]) => {
    const { sub } = fieldsOf(link);
    return typeof sub === 'string' || typeof sub === 'number' ? [[name, `${sub}`] as const] : [];
  });
  return new Map(provider && subject ? [[provider, subject], ...links] : links);
}

/** Settings are not encrypted and reach every plugin, so the parts that can hold keys stay out. */
function settingsOf(row: Row, note: Note): JsonObject {
  const { backgroundImageUrl: _, params, ...ui } = fieldsOf(objectIn(row, 'settings')['ui']);
  if (OWN_SERVERS.some((name) => JSON.stringify(ui[name] ?? '').includes('://'))) {
    note("The user's own connections and tool servers are not kept.");
  }
  const plain = Object.entries(ui).filter(([, value]) => ![value].flat().some(isObject));
  return { ui: { ...Object.fromEntries(plain), params } };
}

/** The members of a group are also members of those above it, and Penstock's groups do not nest. */
export function membersByGroup(groups: Row[], memberships: Row[]): Map<string, string[]> {
  const parents = new Map(groups.map((group) => [group['id'], group['parent_group_id']]));
  const members = new Map(groups.map((group) => [group['id'], new Set<string>()]));
  const listed = groups.flatMap((group) =>
    listOf(decoded(group['user_ids'])).map((user) => ({ group_id: group['id'], user_id: user })),
  );
  for (const { group_id: groupId, user_id: user } of [...memberships, ...listed]) {
    for (let at = groupId; members.get(at)?.has(String(user)) === false; at = parents.get(at)) {
      members.get(at)!.add(String(user));
    }
  }
  return new Map([...members].map(([id, users]) => [String(id), [...users].toSorted()]));
}

export function groupOf(
  row: Row,
  members: Map<string, string[]>,
  principals: Principals,
  note: Note,
): Sent<'group'> {
  const listed = members.get(String(row['id'])) ?? [];
  const memberIds = listed.flatMap((id) => principals.user(id) ?? []);
  if (memberIds.length < listed.length) {
    note(`${listed.length - memberIds.length} of its members have not been moved.`);
  }
  if (row['parent_group_id']) note('Its members have also been added to the groups above it.');
  return {
    ...datesOf(row),
    userId: principals.user(row['user_id']),
    name: textOf(row['name']),
    description: textOf(row['description']),
    permissions: objectIn(row, 'permissions') as Sent<'group'>['permissions'],
    data: objectIn(row, 'data') as Sent<'group'>['data'],
    memberIds,
  };
}
