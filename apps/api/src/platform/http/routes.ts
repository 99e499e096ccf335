import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';

import { NotFoundException } from '@nestjs/common';
import { jsonObject } from '@penstock/protocol';
import { z } from 'zod';

import { receiveForm } from '../../files/multipart.ts';
import type { Exchange } from './exchange.ts';

/** Calls the platform with the request's capability. */
type Call = (
  operation: string,
  params: unknown,
  onItem?: (item: unknown) => Promise<void> | void,
) => Promise<unknown>;
type Route = (exchange: Exchange, call: Call, id: string) => Promise<void>;

const described = z.object({ meta: z.object({ content_type: z.string() }) });

/** Every operation by its name, and the few of Open WebUI's routes that plugins call. */
const ROUTES: [RegExp, Route][] = [
  [/^POST \/platform\/([\w.]{1,100})$/, operate],
  [/^POST \/(?:api\/v1|api|v1|openai)\/chat\/completions$/, complete],
  [
    /^GET \/(?:api\/v1|api|v1|openai)\/models$/,
    async (exchange, call) =>
      exchange.reply({ object: 'list', data: await call('models.list', {}) }),
  ],
  [/^GET \/api\/v1\/auths$/, async (exchange, call) => exchange.reply(await call('users.get', {}))],
  [
    /^GET \/api\/v1\/chats\/([^/]+)$/,
    async (exchange, call, id) => exchange.reply(found(await call('chats.get', { id }))),
  ],
  [
    /^POST \/api\/v1\/chats\/([^/]+)$/,
    async (exchange, call, id) => {
      const chat = jsonObject.safeParse(await exchange.json()).data?.chat;
      return exchange.reply(found(await call('chats.update', { id, chat })));
    },
  ],
  [
    /^GET \/api\/v1\/files\/([^/]+)$/,
    async (exchange, call, id) => exchange.reply(found(await call('files.get', { id }))),
  ],
  [/^GET \/api\/v1\/files\/([^/]+)\/content(?:\/[^/]+)?$/, download],
  [/^POST \/api\/v1\/files$/, upload],
];

export async function route(exchange: Exchange, call: Call): Promise<void> {
  const { method, url } = exchange.request;
  // Plugins add a path to `base_url` with or without a slash of their own.
  const wanted = `${method} /${url.split('?')[0]!.split('/').filter(Boolean).join('/')}`;
  for (const [pattern, answer] of ROUTES) {
    const match = pattern.exec(wanted);
    if (match) return answer(exchange, call, match[1] ?? '');
  }
  // This is no operation's name, so it is refused, and the refusal audited.
  await call(wanted.slice(0, 100), {});
}

async function operate(exchange: Exchange, call: Call, operation: string): Promise<void> {
  if (operation === 'models.complete') return complete(exchange, call);
  const limit = operation === 'files.create' ? 'PENSTOCK_MAX_UPLOAD_MB' : undefined;
  return exchange.reply(await call(operation, await exchange.json(limit)));
}

async function complete(exchange: Exchange, call: Call): Promise<void> {
  const completion = await call('models.complete', await exchange.json(), (chunk) =>
    exchange.event(JSON.stringify(chunk)),
  );
  return completion ? exchange.reply(completion) : exchange.event('[DONE]');
}

async function download(exchange: Exchange, call: Call, id: string): Promise<void> {
  const type = described.parse(found(await call('files.get', { id }))).meta.content_type;
  await exchange.write(type, '');
  found(await call('files.read', { id }, (part) => exchange.write(type, String(part))));
}

async function upload(exchange: Exchange, call: Call): Promise<void> {
  const { type, url } = exchange.request;
  const body = await exchange.body('PENSTOCK_MAX_UPLOAD_MB');
  const request = { raw: Readable.from([body]), headers: { 'content-type': type } };
  const { stored } = await receiveForm(request, async ({ name, contentType, bytes }) =>
    call('files.create', {
      filename: name,
      content_type: contentType,
      base64: (await buffer(Readable.from(bytes))).toString('base64'),
      process: !/[?&]process=false\b/i.test(url),
    }),
  );
  return exchange.reply(stored);
}

function found(record: unknown): unknown {
  if (record) return record;
  throw new NotFoundException('There is no such chat or file.');
}
