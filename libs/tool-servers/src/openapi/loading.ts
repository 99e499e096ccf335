import { isObject, type JsonObject, parsedJson, type ServerBinding } from '@penstock/protocol';
import { CORE_SCHEMA, load, mergeTag } from 'js-yaml';

import { type Errand, failure, reasonOf } from '../errand.ts';
import type { Http } from '../http.ts';
import { Spec } from './spec.ts';

const MAX_FILES = 200;
/** For a spec and its files together. A few lines of YAML aliases can stand for billions. */
const MAX_VALUES = 3_000_000;
const MAX_DEPTH = 200;

const YAML = { schema: CORE_SCHEMA.withTags(mergeTag), json: true };

/** Fetches and parses a server's spec, and the files of the same origin that it refers to. */
export async function loadSpec(http: Http, errand: Errand): Promise<Spec> {
  const { server } = errand;
  const home = server.spec === undefined ? specUrl(server) : undefined;
  const root = parse(home ? await download(http, errand, home) : server.spec!);
  if (!/^(2(\.0)?|3(\.[0-2].*)?)$/.test(String(root.openapi ?? root.swagger))) {
    throw failure('This is not an OpenAPI 3 or Swagger 2 document.');
  }

  const references = new References(home);
  const files = new Map<string, unknown>();
  references.collect(root, home);
  for (const file of references.files) {
    try {
      const url = URL.parse(file);
      if (!home || !url || !isBeside(url, home)) {
        throw failure('Only JSON and YAML files on the host of the spec are fetched.');
      }
      if (files.size >= MAX_FILES) throw failure(`A spec may refer to ${MAX_FILES} files.`);
      const document = parse(await download(http, errand, url));
      references.collect(document, url);
      files.set(file, document);
    } catch (error) {
      errand.signal.throwIfAborted();
      files.set(file, new Error(reasonOf(error)));
    }
  }
  return new Spec(root, files);
}

function specUrl({ url, path }: ServerBinding): URL {
  return new URL(/^https?:\/\//i.test(path) ? path : `${url}/${path.replace(/^\/+/, '')}`);
}

function isBeside(url: URL, home: URL): boolean {
  return url.origin === home.origin && !url.search && /\.(json|ya?ml)$/i.test(url.pathname);
}

/** The server's credentials go only to its own origin, and for other files only to the spec's folder. */
async function download(http: Http, { server, signal }: Errand, url: URL): Promise<string> {
  const isOwn = url.origin === new URL(server.url).origin;
  const isInFolder = url.pathname.startsWith(new URL('.', specUrl(server)).pathname);
  const headers = new Headers(isOwn && isInFolder ? server.headers : {});
  headers.set('accept', 'application/json, application/yaml, */*;q=0.5');
  const response = await http.fetch(url, { headers, signal });
  if (response.ok) return response.text();
  await response.body?.cancel();
  throw failure(`HTTP ${response.status} for ${url.origin}${url.pathname}.`);
}

function parse(given: string): JsonObject {
  const text = given.replace(/^\uFEFF/, '');
  try {
    const document = parsedJson(text) ?? load(text, YAML);
    if (isObject(document)) return document;
  } catch (error) {
    throw failure(`The spec is neither JSON nor YAML: ${reasonOf(error).split('\n')[0]}`);
  }
  throw failure('This is not an OpenAPI 3 or Swagger 2 document.');
}

/** Makes references absolute, except for those into the main document, and notes their files. */
class References {
  readonly files = new Set<string>();
  private values = 0;

  constructor(private readonly home: URL | undefined) {}

  collect(node: unknown, base: URL | undefined, depth = 0): void {
    if (++this.values > MAX_VALUES || depth > MAX_DEPTH) {
      throw failure(`A spec may hold ${MAX_VALUES} values, nested ${MAX_DEPTH} deep.`);
    }
    if (typeof node !== 'object' || node === null) return;
    if (isObject(node) && typeof node.$ref === 'string') node.$ref = this.absolute(node.$ref, base);
    for (const child of Object.values(node)) this.collect(child, base, depth + 1);
  }

  private absolute(reference: string, base: URL | undefined): string {
    if (reference.startsWith('#') && base === this.home) return reference;
    const [file = '', fragment = ''] = (URL.parse(reference, base?.href)?.href ?? reference).split(
      '#',
    );
    if (file === this.home?.href) return `#${fragment}`;
    this.files.add(file);
    return `${file}#${fragment}`;
  }
}
