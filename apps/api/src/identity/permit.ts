import {
  type CanActivate,
  type ExecutionContext,
  Injectable,
  UnauthorizedException,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { AuditLog } from '@penstock/audit';
import type { FastifyRequest } from 'fastify';

import { actorOf } from './caller.ts';
import { Credentials, tokenOf } from './credentials.ts';

/** Says who may call a route, or every route of a controller. A route without it serves nobody. */
export const Permit = Reflector.createDecorator<'anyone' | 'user' | 'admin'>();

@Injectable()
export class PermitGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly credentials: Credentials,
    private readonly audit: AuditLog,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const route = context.getHandler();
    const controller = context.getClass();
    const permitted = this.reflector.getAllAndOverride(Permit, [route, controller]);
    if (!permitted) throw new Error(`${controller.name}.${route.name} needs a @Permit().`);
    if (permitted === 'anyone') return true;

    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const caller = await this.credentials.authenticate(tokenOf(request));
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
