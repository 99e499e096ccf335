import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { OpenAPIObject } from '@nestjs/swagger';
import { productVersion } from '@penstock/settings';

import { responseSchemas } from './returns.ts';

type Operation = NonNullable<OpenAPIObject['paths'][string]['get']>;

/** The document is built on first request, which keeps its cost out of start-up. */
export function serveOpenApi(app: NestFastifyApplication): void {
  let document: Promise<OpenAPIObject> | undefined;
  const fastify = app.getHttpAdapter().getInstance();
  fastify.get('/openapi.json', () => (document ??= describeRoutes(app)));
}

export async function describeRoutes(app: NestFastifyApplication): Promise<OpenAPIObject> {
  const { ApiOkResponse, DocumentBuilder, SwaggerModule } = await import('@nestjs/swagger');
  for (const [value, standardSchema] of responseSchemas) {
    ApiOkResponse({ standardSchema })({}, value.name, { value });
  }
  const outline = new DocumentBuilder()
    .setOpenAPIVersion('3.1.0')
    .setTitle('Penstock')
    .setVersion(productVersion())
    .setDescription("OpenAI's chat API and Open WebUI's management API.")
    .addBearerAuth({ type: 'http', bearerFormat: 'A session token or an API key' })
    .addSecurityRequirements('bearer')
    .build();
  const document = SwaggerModule.createDocument(app, outline);
  for (const [path, item] of Object.entries(document.paths)) {
    for (const operation of Object.values(item))
      declarePathParameters(path, operation as Operation);
  }
  return document;
}

/** Nest knows only those that `@Param` reads, and not those of a decorator such as `@Key`. */
function declarePathParameters(path: string, operation: Operation): void {
  const parameters = (operation.parameters ??= []);
  for (const name of path.match(/(?<=\{)\w+/g) ?? []) {
    if (parameters.some((one) => 'name' in one && one.in === 'path' && one.name === name)) continue;
    parameters.push({ name, in: 'path', required: true, schema: { type: 'string' } });
  }
}
