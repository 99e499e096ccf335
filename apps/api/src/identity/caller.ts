import { createParamDecorator, type ExecutionContext, UnauthorizedException } from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import type { ApiKey, Role } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';
import type { FastifyRequest } from 'fastify';

export type KeyTerms = Pick<ApiKey, 'id' | 'scopes' | 'turnsPerMinute' | 'concurrentTurns'>;

/** An approved user, as of the moment their request was authenticated. */
export interface Caller {
  id: string;
  email: string;
  name: string;
  role: Exclude<Role, 'pending'>;
  groupIds: string[];
  auth: 'session' | 'api_key';
  subject: string | null;
  key?: KeyTerms;
  delegate?: Actor['delegate'];
  /** When the credential lapses, in epoch milliseconds. */
  expiresAt: number | null;
  /** The record that plugins receive as `__user__`. */
  profile: JsonObject;
}

/** Anyone with a valid credential, even if their account still waits for approval. */
export type Account = Omit<Caller, 'role'> & { role: Role };

export function approved({ role, ...account }: Account): Caller {
  if (role !== 'pending') return { ...account, role };
  throw new UnauthorizedException('This account is waiting for approval by an administrator.');
}

declare module 'fastify' {
  interface FastifyRequest {
    /** Set by the guard, except on routes that permit anyone. */
    caller?: Caller;
  }
}

/** What a turn needs of its request: not the body or the socket, so that it is cheap to keep. */
export type RequestHead = Pick<
  FastifyRequest,
  'caller' | 'headers' | 'host' | 'ip' | 'protocol' | 'routeOptions' | 'trial'
>;

export function headOf(request: RequestHead): RequestHead {
  const { caller, headers, host, ip, protocol, routeOptions, trial } = request;
  return { caller, headers, host, ip, protocol, routeOptions, trial };
}

export function actorOf(
  account: Pick<Account, 'id' | 'email' | 'role' | 'auth' | 'subject' | 'key' | 'delegate'>,
  { ip }: { ip: string },
): Actor {
  const { id, email, role, auth, subject, key, delegate } = account;
  return { id, email, role, auth, ip, subject: subject ?? undefined, key_id: key?.id, delegate };
}

export const CurrentCaller = createParamDecorator((_: unknown, context: ExecutionContext) =>
  callerOf(context.switchToHttp().getRequest()),
);

export const CurrentActor = createParamDecorator((_: unknown, context: ExecutionContext) => {
  const request = context.switchToHttp().getRequest<FastifyRequest>();
  return actorOf(callerOf(request), request);
});

/** Both at once, for work that checks access and is audited. */
export interface Requester {
  caller: Caller;
  actor: Actor;
}

export const CurrentRequester = createParamDecorator(
  (_: unknown, context: ExecutionContext): Requester => {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const caller = callerOf(request);
    return { caller, actor: actorOf(caller, request) };
  },
);

function callerOf({ caller }: FastifyRequest): Caller {
  if (!caller) throw new Error("A route with @Permit('anyone') has no caller.");
  return caller;
}
