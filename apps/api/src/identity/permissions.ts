import { UnauthorizedException } from '@nestjs/common';
import type { Role, Scope } from '@penstock/db';

import type { Caller } from './caller.ts';

interface Rule {
  roles: Caller['role'][];
  /** What an API key needs besides. Without one, only a session will do. */
  scope?: Scope;
}

const RULES = {
  /** One's own credentials. A key that could make keys would outlast its expiry and its scopes. */
  self: { roles: ['admin', 'author', 'auditor', 'user'] },
  chat: { roles: ['admin', 'author', 'user'], scope: 'chat' },
  user: { roles: ['admin', 'author', 'user'], scope: 'manage' },
  author: { roles: ['admin', 'author'], scope: 'manage' },
  auditor: { roles: ['admin', 'auditor'], scope: 'audit' },
  admin: { roles: ['admin'], scope: 'manage' },
} satisfies Record<string, Rule>;

export type Permission = keyof typeof RULES;

export function mayChat(role: Role): boolean {
  return RULES.chat.roles.some((allowed) => allowed === role);
}

/** 401 rather than 403, as Open WebUI's clients expect. */
export class NotPermitted extends UnauthorizedException {
  constructor(
    readonly caller: Caller,
    reason: string,
  ) {
    super(`Not permitted: ${reason}.`);
  }
}

export function requirePermission(caller: Caller, permission: Permission): void {
  const { roles, scope }: Rule = RULES[permission];
  if (!roles.includes(caller.role)) {
    throw new NotPermitted(caller, `this takes the role ${roles.join(' or ')}`);
  }
  if (!caller.key) return;
  if (!scope) throw new NotPermitted(caller, 'this takes a sign-in, not an API key');
  if (!caller.key.scopes.includes(scope)) {
    throw new NotPermitted(caller, `this key lacks the scope "${scope}"`);
  }
}
