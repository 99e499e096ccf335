import {
  Fault,
  type HttpOperation,
  isObject,
  type JsonObject,
  type ServedTool,
  type ServerBinding,
} from '@penstock/protocol';

import { encodedBody } from './body.ts';
import { hasDotSegment } from './routes.ts';
import { listIn, objectIn } from './spec.ts';
import { inPairs, inSegment } from './styles.ts';

type Parameter = HttpOperation['parameters'][number] & { value: unknown };

/** The request that the operation describes for these arguments, with the server's credentials. */
export async function requestFor(
  server: Pick<ServerBinding, 'url' | 'headers' | 'apiKey'>,
  tool: ServedTool,
  given: JsonObject,
): Promise<{ url: URL; init: RequestInit }> {
  const operation = tool.operation!;
  const values = checked(tool, given);
  const parameters: Parameter[] = operation.parameters
    .map((parameter) => ({ ...parameter, value: values.get(parameter.argument) }))
    .filter(({ value }) => value != null);
  const within = (place: string): Parameter[] => parameters.filter((one) => one.in === place);

  const url = new URL(new URL(server.url).origin + filled(operation.path, within('path')));
  const headers = new Headers(operation.accept ? { accept: operation.accept } : {});
  for (const header of within('header')) headers.set(header.name, headerValue(header));
  for (const [name, value] of Object.entries(server.headers)) headers.set(name, value);

  const { apiKey: slot } = operation;
  const key = server.apiKey ?? '';
  if (slot?.in === 'header') headers.set(slot.name, key);
  const pairsIn = (place: string, fixed: string[]): string[] => {
    const keyed =
      slot?.in === place ? [`${encodeURIComponent(slot.name)}=${encodeURIComponent(key)}`] : [];
    return [...fixed, ...keyed, ...pairsOf(within(place), [...fixed, ...keyed])].filter(Boolean);
  };
  url.search = pairsIn('query', url.search.slice(1).split('&')).join('&');
  const cookies = pairsIn('cookie', headers.get('cookie')?.split(/; */) ?? []);
  if (cookies.length > 0) headers.set('cookie', cookies.join('; '));

  for (const { argument } of operation.parameters) values.delete(argument);
  const body = operation.body && (await encodedBody(operation.body, values));
  if (body) headers.set('content-type', body.contentType);
  return { url, init: { method: operation.method, headers, body: body?.bytes } };
}

function refusal(message: string): Fault {
  return new Fault('invalid_arguments', message);
}

/** The values are the server's to judge. An argument that would be dropped in silence is refused. */
function checked(
  { parameters: schema, operation }: ServedTool,
  given: JsonObject,
): Map<string, unknown> {
  const values = new Map(Object.entries(given));
  const known = Object.keys(objectIn(schema.properties));
  const unknown = [...values.keys()].filter((name) => !known.includes(name));
  if (unknown.length > 0) {
    throw refusal(
      `Unknown: ${unknown.join(', ')}. The arguments are: ${known.join(', ') || 'none'}.`,
    );
  }
  const isParameter = (name: string): boolean =>
    operation!.parameters.some(({ argument }) => argument === name);
  const missing = (listIn(schema.required) as string[]).filter(
    (name) => !values.has(name) || (values.get(name) === null && isParameter(name)),
  );
  if (missing.length > 0) throw refusal(`Missing: ${missing.join(', ')}.`);
  return values;
}

/** A value stays within its own segment, and never makes that vanish or climb. */
function filled(template: string, parameters: Parameter[]): string {
  const path = template.replace(/\{([^{}]+)\}/g, (_, name: string) => {
    const parameter = parameters.find((one) => one.name === name)!;
    const text = inSegment(name, parameter.value, parameter);
    if (text === '') throw refusal(`${parameter.argument} cannot be empty.`);
    return text;
  });
  if (hasDotSegment(path.split('?')[0]!)) throw refusal('A path cannot hold "." or "..".');
  return path;
}

function headerValue(header: Parameter): string {
  const value = decodeURIComponent(inSegment(header.name, header.value, header));
  if (/^[\t -~]*$/.test(value)) return value;
  throw refusal(`${header.argument} goes in a header, so it must be printable ASCII.`);
}

/** An exploded object brings names of its own, which must not displace what the request has fixed. */
function pairsOf(parameters: Parameter[], fixed: string[]): string[] {
  const nameOf = (pair: string): string => pair.split('=')[0]!.toLowerCase();
  const taken = new Set([...fixed.map(nameOf), '_method']);
  return parameters.flatMap((parameter) => {
    const pairs = inPairs(parameter.name, parameter.value, parameter);
    const clash = isObject(parameter.value) && pairs.find((pair) => taken.has(nameOf(pair)));
    if (clash) throw refusal(`${parameter.argument} cannot set "${nameOf(clash)}".`);
    return pairs;
  });
}
