import { z } from 'zod';

import { EVERYONE, type Grant, grant, type Permission } from './grants.ts';

const ids = z.array(grant.shape.principal_id).nullish();
const audience = z.object({ user_ids: ids, group_ids: ids }).nullish();

/** Open WebUI's older form: `null` is public, and `{}` is private. */
const accessControl = z.object({ read: audience, write: audience }).nullable();
type AccessControl = z.infer<typeof accessControl>;

/** Spread these into the form of anything that can be shared. */
export const sharingFields = {
  access_control: accessControl.optional(),
  access_grants: z.array(grant).nullish(),
};

interface SharingForm {
  access_control?: AccessControl | undefined;
  access_grants?: Grant[] | null | undefined;
}

/** Undefined when the form says nothing of sharing. Given both fields, the newer one counts. */
export function grantsFrom(form: SharingForm): Grant[] | undefined {
  const { access_grants: grants, access_control: control } = form;
  if (grants) return grants;
  if (control === undefined) return undefined;
  if (control === null) {
    return [{ principal_type: 'user', principal_id: EVERYONE, permission: 'read' }];
  }
  return grant.shape.permission.options.flatMap((permission) =>
    grant.shape.principal_type.options.flatMap((type) =>
      (control[permission]?.[`${type}_ids`] ?? []).map((id) => ({
        principal_type: type,
        principal_id: id,
        permission,
      })),
    ),
  );
}

export const sharingView = z.object({
  access_grants: z.array(grant),
  access_control: accessControl,
});
export type Sharing = z.infer<typeof sharingView>;

/** Both forms, for a response. Either one, posted back, gives the same access again. */
export function sharingOf(grants: Grant[]): Sharing {
  const idsOf = (type: Grant['principal_type'], permission: Permission): string[] =>
    grants
      .filter((given) => given.principal_type === type && given.permission === permission)
      .map((given) => given.principal_id);
  const read = { user_ids: idsOf('user', 'read'), group_ids: idsOf('group', 'read') };
  const write = { user_ids: idsOf('user', 'write'), group_ids: idsOf('group', 'write') };

  const isPlainlyPublic =
    read.user_ids.includes(EVERYONE) && grants.every((given) => given.permission === 'read');
  if (grants.length === 0) return { access_grants: grants, access_control: {} };
  return { access_grants: grants, access_control: isPlainlyPublic ? null : { read, write } };
}

/** For a route that changes nothing but access. */
export const accessForm = z
  .object(sharingFields)
  .refine((form) => grantsFrom(form), 'Expected access_grants or access_control');
export type AccessForm = z.infer<typeof accessForm>;
