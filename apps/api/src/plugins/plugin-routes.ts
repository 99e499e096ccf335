import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { PluginKind } from '@penstock/protocol';
import type { FastifyRequest } from 'fastify';

import type { PluginKey } from './installed-plugin.ts';

const TOOLS = '/api/v1/tools';

/** Tools and functions have the same routes, so each controller serves both. */
export const PLUGIN_ROOTS = [TOOLS, '/api/v1/functions'];

export const Kind = createParamDecorator((_: unknown, context: ExecutionContext) =>
  kindOf(context.switchToHttp().getRequest()),
);

/** The plugin that a route with `:id` is about. */
export const Key = createParamDecorator((_: unknown, context: ExecutionContext) =>
  keyOf(context.switchToHttp().getRequest()),
);

export type PluginRequest = FastifyRequest<{ Params: { id: string } }>;

export function keyOf(request: PluginRequest): PluginKey {
  return { kind: kindOf(request), id: request.params.id.toLowerCase() };
}

function kindOf(request: FastifyRequest): PluginKind {
  return request.routeOptions.url?.startsWith(TOOLS) ? 'tool' : 'function';
}
