import { type DynamicModule, HttpStatus } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { nestLogger } from '@penstock/logging';
import { MEGABYTE, type Settings, StartupError } from '@penstock/settings';
import type { FastifyReply } from 'fastify';

import { serveConsole } from '../console/pages.ts';
import { ErrorFilter, sendError } from './error-filter.ts';
import { acceptJsonBodies } from './json-body.ts';
import { serveOpenApi } from './openapi.ts';
import { traceRequests } from './trace.ts';
import { ValidationPipe } from './validation.ts';

/** Nest answers a POST with 201, where Open WebUI's and OpenAI's clients expect 200. */
class Adapter extends FastifyAdapter {
  override status(reply: FastifyReply, status: number): ReturnType<FastifyAdapter['status']> {
    return super.status(reply, createdAsOk(status));
  }

  override reply(
    reply: FastifyReply,
    body: unknown,
    status?: number,
  ): ReturnType<FastifyAdapter['reply']> {
    return super.reply(reply, body, status && createdAsOk(status));
  }
}

function createdAsOk(status: HttpStatus): HttpStatus {
  return status === HttpStatus.CREATED ? HttpStatus.OK : status;
}

export async function createServer(
  root: DynamicModule,
  settings: Settings,
): Promise<NestFastifyApplication> {
  const adapter = new Adapter({
    skipMiddie: true,
    trustProxy: settings.PENSTOCK_TRUSTED_PROXIES ?? false,
    bodyLimit: Math.ceil(settings.PENSTOCK_MAX_REQUEST_MB * MEGABYTE),
    // For receiving a request. A response may stream for as long as its turn lasts.
    requestTimeout: 300_000,
    // Features finish their work in Nest's shutdown hooks, which run before this.
    forceCloseConnections: true,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1024 },
    frameworkErrors: (error: Error, _request: unknown, reply: FastifyReply) =>
      sendError(reply, error),
  });
  if (settings.OTEL_TRACES_EXPORTER === 'otlp') traceRequests(adapter.getInstance());
  acceptJsonBodies(adapter.getInstance(), settings);

  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, {
    logger: nestLogger,
    bodyParser: false,
    abortOnError: false,
  });
  app.useGlobalPipes(new ValidationPipe());
  app.useGlobalFilters(new ErrorFilter(settings));
  serveOpenApi(app);
  await serveConsole(adapter.getInstance());
  return app;
}

/** Resolves with the server's address, which has the real port when `PORT` is 0. */
export async function listen(app: NestFastifyApplication, settings: Settings): Promise<string> {
  await app.init();
  const { HOST: host, PORT: port } = settings;
  try {
    return await app.getHttpAdapter().getInstance().listen({ host, port });
  } catch (cause) {
    throw new StartupError(`Cannot listen on HOST ${host} and PORT ${port}. ${String(cause)}`);
  }
}
