import { Role } from '@penstock/db';
import { isObject, type JsonObject } from '@penstock/protocol';
import type { Settings } from '@penstock/settings';

/** A claim by its name, which may hold dots, or else by a path such as `realm_access.roles`. */
export function claimAt(claims: JsonObject, name: string): unknown {
  const step = (value: unknown, key: string): unknown => (isObject(value) ? value[key] : undefined);
  return claims[name] ?? name.split('.').reduce(step, claims);
}

/** A claim that is missing grants nothing. */
export function namesAt(claims: JsonObject, name: string): string[] {
  return [claimAt(claims, name)].flat().filter((value) => typeof value === 'string');
}

/** Past 200 groups, Microsoft Entra ID leaves the claim out and says only that it exists. */
export function isWithheld(claims: JsonObject, name: string): boolean {
  if (claimAt(claims, name) !== undefined) return false;
  const elsewhere = claims['_claim_names'];
  const isListed = isObject(elsewhere) && Object.hasOwn(elsewhere, name);
  return isListed || (name === 'groups' && Boolean(claims['hasgroups']));
}

/** The first role, from `admin` down, that the claims map to. Undefined if roles are not mapped. */
export function mappedRole(claims: JsonObject, settings: Settings): Role | undefined {
  const { PENSTOCK_OIDC_ROLES_CLAIM: claim, PENSTOCK_OIDC_ROLES: mapping = [] } = settings;
  if (!claim) return undefined;
  const held = namesAt(claims, claim);
  const isHeld = (role: Role): boolean =>
    mapping.some(([value, given]) => given === role && held.includes(value));
  return Object.values(Role).find(isHeld) ?? settings.PENSTOCK_OIDC_DEFAULT_ROLE;
}
