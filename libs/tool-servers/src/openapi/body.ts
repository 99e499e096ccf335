import { Fault, type HttpOperation, isObject, type JsonObject } from '@penstock/protocol';
import { extension } from 'mime-types';

import { kindOf } from './media-types.ts';
import { inPairs, textOf } from './styles.ts';

type Body = NonNullable<HttpOperation['body']>;

const DATA_URL = /^data:([\w.+-]+\/[\w.+-]+)?[^,]*;base64,/;

/** `values` are the arguments that are no parameters. Undefined if there is no body to send. */
export async function encodedBody(
  body: Body,
  values: Map<string, unknown>,
): Promise<{ contentType: string; bytes: Buffer } | undefined> {
  const { mediaType: contentType, argument, required } = body;
  const value = argument === undefined ? Object.fromEntries(values) : values.get(argument);
  if (!required && (values.size === 0 || value === null)) return undefined;

  const kind = kindOf(contentType);
  if (kind === 'json') return { contentType, bytes: Buffer.from(JSON.stringify(value)) };
  if (kind === 'raw') return { contentType, bytes: fileOf(value, contentType).bytes };
  if (!isObject(value)) throw new Fault('invalid_arguments', `${argument} must be an object.`);
  if (kind === 'multipart') return multipart(body, value);
  const pairs = fieldsOf(value).flatMap(([name, field]) => pairsOf(body, name, field));
  return { contentType, bytes: Buffer.from(pairs.join('&')) };
}

function fieldsOf(form: JsonObject): [string, unknown][] {
  return Object.entries(form).filter(([, field]) => field !== null);
}

/** Unless the spec names a style, an array repeats its field and an object is JSON. */
function pairsOf({ spellings }: Body, name: string, field: unknown): string[] {
  const usual = { style: isObject(field) ? 'json' : 'form', explode: true };
  return inPairs(name, field, Object.hasOwn(spellings, name) ? spellings[name]! : usual);
}

async function multipart(body: Body, fields: JsonObject): ReturnType<typeof encodedBody> {
  const form = new FormData();
  for (const [name, field] of fieldsOf(fields)) {
    if (!Object.hasOwn(body.files, name)) {
      const parts = new URLSearchParams(pairsOf(body, name, field).join('&'));
      for (const [part, text] of parts) form.append(part, text);
      continue;
    }
    for (const file of [field].flat()) {
      const { type, bytes } = fileOf(file, body.files[name]!);
      form.append(name, new Blob([bytes], { type }), `${name}.${extension(type) || 'bin'}`);
    }
  }
  const encoded = new Response(form);
  const contentType = encoded.headers.get('content-type')!;
  return { contentType, bytes: Buffer.from(await encoded.arrayBuffer()) };
}

function fileOf(value: unknown, type: string): { type: string; bytes: Buffer } {
  const text = textOf(value);
  const head = DATA_URL.exec(text);
  if (!head) return { type, bytes: Buffer.from(text) };
  return { type: head[1] ?? type, bytes: Buffer.from(text.slice(head[0].length), 'base64') };
}
