import { setImmediate as breathe } from 'node:timers/promises';

import type {
  JsonObject,
  ServedTool,
  ServerBinding,
  Slot,
  ToolCatalogue,
} from '@penstock/protocol';

import { Inputs } from './inputs.ts';
import { kindOf, preferred } from './media-types.ts';
import { routeOf } from './routes.ts';
import { listIn, objectIn, type Spec, textIn, Unusable } from './spec.ts';
import { upgraded } from './swagger.ts';

const READS = ['get', 'head', 'options'];
const METHODS = new Set([...READS, 'post', 'put', 'patch', 'delete', 'trace']);
const PLACES = new Set(['path', 'query', 'header', 'cookie']);
/** Some providers refuse a longer one. */
const MAX_DESCRIPTION_LENGTH = 1024;

/** Headers that are Penstock's to set, or by which a proxy would route a request elsewhere. */
const RESERVED_HEADER =
  /^(accept|authorization|connection|content-(length|type)|cookie|expect|forwarded|host|keep-alive|proxy-.*|te|transfer-encoding|upgrade|x-forwarded-.*|x-(http-)?method(-override)?|x-(original|rewrite)-ur[il])$/;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

type Server = Pick<ServerBinding, 'url' | 'headers' | 'apiKey'>;

interface Entry {
  path: string;
  method: string;
  item: JsonObject;
  operation: JsonObject;
}

/** A tool for each operation that can be used, and a reason for each that cannot. */
export async function catalogueOf(spec: Spec, server: Server): Promise<ToolCatalogue> {
  const tools = new Map<string, ServedTool>();
  const problems: ToolCatalogue['problems'] = [];
  const attempt = (name: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      problems.push({ name, reason: error.message });
    }
  };

  for (const [path, given] of Object.entries(objectIn(spec.root.paths))) {
    let item: JsonObject = {};
    if (!path.startsWith('x-')) attempt(path, () => (item = spec.follow(given)));
    for (const method of Object.keys(item).filter((key) => METHODS.has(key))) {
      const entry = { path, method, item, operation: objectIn(item[method]) };
      const stem = nameOf(entry);
      let name = stem;
      for (let count = 2; tools.has(name); count++) name = `${stem}_${count}`;
      attempt(name, () => tools.set(name, { name, ...toolOf(spec, server, entry) }));
    }
    // A large spec must not hold up the worker's other calls.
    await breathe();
  }
  return { title: textIn(objectIn(spec.root.info).title), tools: [...tools.values()], problems };
}

function nameOf({ operation, method, path }: Entry): string {
  const words = path.match(/[\p{L}\p{N}]+/gu) ?? [];
  return (textIn(operation.operationId) || [method, ...words].join('_')).slice(0, 200);
}

function toolOf(spec: Spec, server: Server, entry: Entry): Omit<ServedTool, 'name'> {
  const { method, item } = entry;
  const operation = spec.follow(entry.operation);
  if (method === 'trace') throw new Unusable('TRACE would echo the credentials.');
  const path = routeOf(spec, new URL(server.url), entry.path, operation, item);
  const declared = declaredParameters(spec, path, item, operation);
  const { parameters, requestBody } = spec.isSwagger
    ? upgraded(declared, operation.consumes ?? spec.root.consumes)
    : { parameters: declared, requestBody: spec.follow(operation.requestBody) };

  const apiKey = server.apiKey === undefined ? undefined : apiKeySlot(spec, operation);
  const inputs = new Inputs(spec);
  for (const parameter of parameters) {
    const slot = slotOf(parameter);
    if (!isTaken(slot, server, apiKey)) inputs.addParameter(slot, parameter);
  }
  if (method !== 'get' && method !== 'head') inputs.addBody(requestBody ?? {});
  else if (requestBody?.required)
    throw new Unusable(`A ${method.toUpperCase()} cannot have a body.`);

  const texts = new Set([textIn(operation.summary).trim(), textIn(operation.description).trim()]);
  const description =
    [...texts].filter(Boolean).join('\n\n') || `${method.toUpperCase()} ${entry.path}`;
  return {
    description: description.slice(0, MAX_DESCRIPTION_LENGTH).replace(/\p{Surrogate}$/u, ''),
    parameters: inputs.schema,
    writes: !READS.includes(method),
    operation: {
      method: method.toUpperCase(),
      path,
      parameters: inputs.parameters,
      body: inputs.body,
      accept: acceptOf(spec, operation),
      apiKey,
    },
  };
}

/** The operation's own override its path's. Whatever the path names is a parameter, and only that. */
function declaredParameters(spec: Spec, path: string, ...owners: JsonObject[]): JsonObject[] {
  const named = [...path.matchAll(/\{([^{}]+)\}/g)].map(([, name]) => name);
  const implied = named.map((name) => ({
    in: 'path',
    name,
    type: 'string',
    schema: { type: 'string' },
  }));
  const given = owners.flatMap((owner) => listIn(owner.parameters).map((one) => spec.follow(one)));
  const all: JsonObject[] = [...implied, ...given];
  const bySlot = new Map(all.map((one) => [`${textIn(one.in)} ${textIn(one.name)}`, one]));
  return [...bySlot.values()].filter(
    (one) => one.in !== 'path' || named.includes(textIn(one.name)),
  );
}

function slotOf({ in: place, name }: JsonObject): Slot {
  const needsToken = place === 'header' || place === 'cookie';
  if (!PLACES.has(textIn(place)) || !textIn(name) || (needsToken && !TOKEN.test(textIn(name)))) {
    throw new Unusable(
      `A request cannot have the parameter "${String(name)}" in "${String(place)}".`,
    );
  }
  return { in: place, name } as Slot;
}

/** Whether the connection or Penstock fills the slot, and so a model may not. */
function isTaken(slot: Slot, { headers }: Server, apiKey: Slot | undefined): boolean {
  const name = slot.name.toLowerCase();
  if (slot.in === apiKey?.in && name === apiKey.name.toLowerCase()) return true;
  const isSet = Object.keys(headers).some((header) => header.toLowerCase() === name);
  return slot.in === 'header' && (isSet || RESERVED_HEADER.test(name));
}

function apiKeySlot(spec: Spec, operation: JsonObject): Slot | undefined {
  const { root } = spec;
  const schemes = objectIn(objectIn(root.components).securitySchemes ?? root.securityDefinitions);
  const security = operation.security ?? root.security;
  const names = security
    ? listIn(security).map(objectIn).flatMap(Object.keys)
    : Object.keys(schemes);
  const scheme = names
    .map((name) => spec.follow(schemes[name]))
    .find(({ type }) => type === 'apiKey');
  if (scheme?.in === 'path') throw new Unusable('An API key cannot go in the path.');
  return scheme && slotOf(scheme);
}

/** JSON, wherever the operation offers it. */
function acceptOf(spec: Spec, operation: JsonObject): string | undefined {
  const answers = Object.entries(objectIn(operation.responses)).filter(([code]) =>
    code.startsWith('2'),
  );
  const offered = spec.isSwagger
    ? listIn(operation.produces ?? spec.root.produces).map(textIn)
    : answers.flatMap(([, answer]) => Object.keys(objectIn(objectIn(answer).content)));
  const best = preferred(offered);
  return best && kindOf(best) === 'json' && /^[ -~]+$/.test(best)
    ? `${best}, */*;q=0.5`
    : undefined;
}
