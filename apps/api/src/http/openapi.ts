import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { OpenAPIObject } from '@nestjs/swagger';
import { productVersion } from '@penstock/settings';

import { responseSchemas } from './returns.ts';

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
  return SwaggerModule.createDocument(app, outline);
}
