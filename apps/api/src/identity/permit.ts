import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { AuditLog } from '@penstock/audit';
import type { FastifyRequest } from 'fastify';

import { Snapshots } from '../snapshots/snapshots.ts';
import { actorOf } from './caller.ts';
import { Credentials } from './credentials.ts';
import { NotPermitted, type Permission } from './permissions.ts';
import { refuseForgery } from './session-cookie.ts';

/** Says who may call a route, or every route of a controller. A route without it serves nobody. */
export const Permit = Reflector.createDecorator<Permission | 'anyone'>();

/** For a chat route that checks its caller again as it commits, and so can start from a snapshot. */
export const RechecksCaller = Reflector.createDecorator<void, true>({ transform: () => true });

@Injectable()
export class PermitGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly credentials: Credentials,
    private readonly audit: AuditLog,
    private readonly snapshots: Snapshots,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const route = context.getHandler();
    const controller = context.getClass();
    const permission = this.reflector.getAllAndOverride(Permit, [route, controller]);
    if (!permission) throw new Error(`${controller.name}.${route.name} needs a @Permit().`);
    if (permission === 'anyone') return true;

    const request = context.switchToHttp().getRequest<FastifyRequest>();
    refuseForgery(request);
    try {
      request.caller = await (this.reflector.get(RechecksCaller, route)
        ? this.credentials.recall(request, this.snapshots.current)
        : this.credentials.authorize(request, permission));
      return true;
    } catch (error) {
      if (error instanceof NotPermitted) await this.recordRefusal(error, request, permission);
      throw error;
    }
  }

  private recordRefusal(
    { caller, message: reason }: NotPermitted,
    request: FastifyRequest,
    permission: Permission,
  ): Promise<void> {
    const isPrivileged = ['admin', 'author', 'auditor'].includes(permission);
    const action = isPrivileged ? 'admin.access' : 'route.access';
    const detail = { method: request.method, route: request.routeOptions.url, reason };
    return this.audit.record({ action, actor: actorOf(caller, request), detail }, 'denied');
  }
}
