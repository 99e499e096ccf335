import {
  type HttpOperation,
  isObject,
  type JsonObject,
  type Slot,
  type Spelling,
} from '@penstock/protocol';

import { BINARY } from '../content.ts';
import { kindOf, preferred } from './media-types.ts';
import { inlined } from './schemas.ts';
import { listIn, objectIn, type Spec, textIn, Unusable } from './spec.ts';

const DELIMITED = ['spaceDelimited', 'pipeDelimited', 'tabDelimited'];
/** The first of each is the default. */
const STYLES = {
  path: ['simple', 'label', 'matrix', ...DELIMITED],
  query: ['form', 'deepObject', ...DELIMITED],
  header: ['simple', ...DELIMITED],
  cookie: ['form', 'cookie'],
};
/** The longest and widest names that every provider takes. */
const ARGUMENT_NAME = /^[\w.-]{1,64}$/;
const FILE_HINT = "The file's text, or a data: URL.";

/** An operation's parameters and body, as the arguments of one tool. */
export class Inputs {
  readonly parameters: HttpOperation['parameters'] = [];
  body: HttpOperation['body'];
  private readonly properties = new Map<string, JsonObject>();
  private readonly required: string[] = [];

  constructor(private readonly spec: Spec) {}

  get schema(): JsonObject {
    const properties = Object.fromEntries(this.properties);
    return { type: 'object', properties, required: this.required };
  }

  addParameter(slot: Slot, parameter: JsonObject): void {
    const [mediaType, media] = Object.entries(objectIn(parameter.content))[0] ?? [];
    const schema = inlined(this.spec, parameter.schema ?? objectIn(media).schema);
    const isJson = mediaType !== undefined && kindOf(mediaType) === 'json';
    const spelling = isJson ? { style: 'json', explode: false } : spellingOf(parameter, slot.in);
    const isRequired = slot.in === 'path' || parameter.required === true;
    const argument = this.add(
      [slot.name, `${slot.name}_${slot.in}`],
      schema,
      isRequired,
      parameter,
    );
    this.parameters.push({ ...slot, ...spelling, argument });
  }

  /** To be called after the parameters. The fields of a plain object become arguments themselves. */
  addBody(body: JsonObject): void {
    const content = objectIn(body.content);
    const offered = preferred(Object.keys(content));
    if (offered === undefined) return;
    const media = objectIn(content[offered]);
    const written = inlined(this.spec, media.schema);
    const mediaType = concrete(offered, written);
    const kind = kindOf(mediaType);
    if (kind === 'raw' && /^multipart\//i.test(mediaType)) {
      throw new Unusable(`A body of the type ${mediaType} is not supported.`);
    }
    const schema = kind === 'raw' ? rawSchema(mediaType, written) : written;
    const required = body.required === true;
    this.body = { mediaType, required, spellings: {}, files: {} };
    if (kind === 'form' || kind === 'multipart')
      this.describeForm(schema, objectIn(media.encoding));

    if (!this.canFlatten(schema)) {
      this.body.argument = this.add(['body', 'request_body'], schema, required, body);
      return;
    }
    for (const [name, field] of Object.entries(objectIn(schema.properties))) {
      this.add([name], objectIn(field), listIn(schema.required).includes(name));
    }
  }

  private describeForm(schema: JsonObject, encodings: JsonObject): void {
    const { mediaType, spellings, files } = this.body!;
    for (const [name, value] of Object.entries(objectIn(schema.properties))) {
      const [field, encoding] = [objectIn(value), objectIn(encodings[name])];
      if (kindOf(mediaType) === 'multipart' && isFile(objectIn(field.items ?? field))) {
        const [type = ''] = textIn(encoding.contentType ?? field.contentMediaType).split(',');
        files[name] = type && !type.includes('*') ? type : BINARY;
        field.description = `${textIn(field.description)} ${FILE_HINT}`.trim();
      } else if ('style' in encoding || 'explode' in encoding || 'allowReserved' in encoding) {
        spellings[name] = spellingOf(encoding, 'query');
      } else if (kindOf(textIn(encoding.contentType)) === 'json') {
        spellings[name] = { style: 'json', explode: false };
      }
    }
  }

  private canFlatten(schema: JsonObject): boolean {
    const { properties, additionalProperties, oneOf, anyOf } = schema;
    if (!isObject(properties) || additionalProperties || oneOf || anyOf) return false;
    const names = Object.keys(properties);
    if (names.length === 0 && additionalProperties !== false) return false;
    return (
      listIn(schema.required).every((name) => names.includes(textIn(name))) &&
      names.every((name) => ARGUMENT_NAME.test(name) && !this.properties.has(name))
    );
  }

  private add(names: string[], schema: JsonObject, required: boolean, about?: JsonObject): string {
    const legal = names.map((name) => name.replace(/[^\w.-]/g, '_').slice(0, 64) || '_');
    let name = legal.find((one) => !this.properties.has(one));
    for (let count = 2; !name || this.properties.has(name); count++) {
      name = `${legal[0]!.slice(0, 60)}_${count}`;
    }
    const description = [...new Set([textIn(about?.description), textIn(schema.description)])];
    const text = description.filter(Boolean).join('\n');
    this.properties.set(name, text ? { ...schema, description: text } : schema);
    if (required) this.required.push(name);
    return name;
  }
}

function spellingOf(given: JsonObject, place: Slot['in']): Spelling {
  const style = textIn(given.style) || STYLES[place][0]!;
  if (!STYLES[place].includes(style)) {
    throw new Unusable(`The style "${style}" is not one for a ${place} parameter.`);
  }
  const explode = typeof given.explode === 'boolean' ? given.explode : style === 'form';
  return {
    style,
    explode,
    ...(place === 'query' && given.allowReserved === true && { allowReserved: true }),
  };
}

function isFile({ format, contentMediaType, contentEncoding }: JsonObject): boolean {
  return format === 'binary' || (contentMediaType !== undefined && !contentEncoding);
}

/** A request cannot have a range as its type. */
function concrete(mediaType: string, schema: JsonObject): string {
  if (!mediaType.includes('*')) return mediaType;
  if (mediaType.startsWith('text/') && kindOf(mediaType) === 'raw') return 'text/plain';
  return isFile(schema) || /^(image|audio|video)\//.test(mediaType) ? BINARY : 'application/json';
}

/** The model writes such a body out itself, as it does for XML. */
function rawSchema(mediaType: string, schema: JsonObject): JsonObject {
  if (isFile(schema)) return { type: 'string', description: FILE_HINT };
  if (schema.type === 'string') return schema;
  const shape =
    Object.keys(schema).length > 0 ? `, with this schema: ${JSON.stringify(schema)}` : '.';
  return { type: 'string', description: `The body as ${mediaType}${shape}` };
}
