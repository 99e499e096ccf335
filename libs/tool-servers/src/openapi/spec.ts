import { isObject, type JsonObject } from '@penstock/protocol';
import pointer from 'jsonpointer';

const MAX_REFERENCE_HOPS = 20;

/** Why one operation cannot be offered. The others still are. */
export class Unusable extends Error {}

/** Specs in the wild are sloppy, so whatever is not of the expected kind counts as absent. */
export const objectIn = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textIn = (value: unknown): string => (typeof value === 'string' ? value : '');

/** An OpenAPI or Swagger document, and the files that it refers to. */
export class Spec {
  constructor(
    readonly root: JsonObject,
    /** By URL, as the references spell it. Each is a document, or the reason for its absence. */
    private readonly files = new Map<string, unknown>(),
  ) {}

  get isSwagger(): boolean {
    return this.root.openapi === undefined;
  }

  /** The object that a reference names, or the value itself if it is none. */
  follow(value: unknown): JsonObject {
    let node = objectIn(value);
    for (let hops = 0; typeof node.$ref === 'string'; hops++) {
      const { $ref, ...overrides } = node;
      if (hops === MAX_REFERENCE_HOPS) throw new Unusable(`${$ref} refers to itself.`);
      node = { ...objectIn(this.target($ref)), ...overrides };
    }
    return node;
  }

  target(reference: string): unknown {
    const [file = '', fragment = ''] = reference.split('#');
    const document = file ? this.files.get(file) : this.root;
    if (document instanceof Error) throw new Unusable(`${file}: ${document.message}`);
    const found = lookUp(objectIn(document), fragment);
    if (!isObject(found) && typeof found !== 'boolean') {
      throw new Unusable(`${reference} refers to nothing.`);
    }
    return found;
  }
}

function lookUp(document: JsonObject, fragment: string): unknown {
  try {
    return pointer.get(document, decodeURIComponent(fragment));
  } catch {
    return undefined;
  }
}
