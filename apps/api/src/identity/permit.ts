import {
  type CanActivate,
  type ExecutionContext,
  Injectable,
  UnauthorizedException,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { AuditLog } from '@penstock/audit';
import type { FastifyRequest } from 'fastify';

import { Snapshots } from '../snapshots/snapshots.ts';
import { actorOf } from './caller.ts';
import { Credentials, tokenOf } from './credentials.ts';

/** Says who may call a route, or every route of a controller. A route without it serves nobody. */
export const Permit = Reflector.createDecorator<'anyone' | 'user' | 'admin'>();

/** For a route that checks its caller again as it commits, and so can start from a snapshot. */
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
    const permitted = this.reflector.getAllAndOverride(Permit, [route, controller]);
    if (!permitted) throw new Error(`${controller.name}.${route.name} needs a @Permit().`);
    if (permitted === 'anyone') return true;

    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const token = tokenOf(request);
    const caller = await (this.reflector.get(RechecksCaller, route)
      ? this.credentials.recall(token, this.snapshots.current)
      : this.credentials.authenticate(token));
    if (permitted === 'admin' && caller.role !== 'admin') {
      const detail = { method: request.method, route: request.routeOptions.url };
      const actor = actorOf(caller, request);
      await this.audit.record({ action: 'admin.access', actor, detail }, 'denied');
      // 401 rather than 403, as Open WebUI's clients expect.
      throw new UnauthorizedException('Only an administrator may do this.');
    }
    request.caller = caller;
    return true;
  }
}
