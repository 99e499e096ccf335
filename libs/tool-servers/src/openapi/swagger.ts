import type { JsonObject } from '@penstock/protocol';

import { FORM, MULTIPART } from './media-types.ts';
import { listIn, textIn } from './spec.ts';

const DELIMITED: Record<string, string> = {
  ssv: 'spaceDelimited',
  tsv: 'tabDelimited',
  pipes: 'pipeDelimited',
};

/** A Swagger 2 operation's inputs, as OpenAPI 3 has them. References have been followed. */
export function upgraded(
  given: JsonObject[],
  consumes: unknown,
): { parameters: JsonObject[]; requestBody?: JsonObject } {
  const types = listIn(consumes).map(textIn);
  const body = given.find((one) => one.in === 'body');
  const fields = given.filter((one) => one.in === 'formData');
  const parameters = given
    .filter((one) => one !== body && !fields.includes(one))
    .map((one) => ({ ...one, ...styleOf(one), schema: one }));

  if (body) {
    const offered = types.length > 0 ? types : ['application/json'];
    const content = Object.fromEntries(offered.map((type) => [type, { schema: body.schema }]));
    return { parameters, requestBody: { ...body, content } };
  }
  if (fields.length === 0) return { parameters };

  const byName = (value: (field: JsonObject) => unknown): JsonObject =>
    Object.fromEntries(fields.map((field) => [textIn(field.name), value(field)]));
  const required = fields.filter((field) => field.required).map(({ name }) => name);
  const schema = { type: 'object', properties: byName((field) => field), required };
  const hasFile = fields.some(({ type }) => type === 'file');
  const type = hasFile || (types.includes(MULTIPART) && !types.includes(FORM)) ? MULTIPART : FORM;
  const content = { [type]: { schema, encoding: byName(styleOf) } };
  return { parameters, requestBody: { required: required.length > 0, content } };
}

function styleOf({ type, collectionFormat, in: place }: JsonObject): JsonObject {
  if (type !== 'array') return {};
  const plain = place === 'query' || place === 'formData' ? 'form' : 'simple';
  const style = DELIMITED[textIn(collectionFormat)] ?? plain;
  return { style, explode: collectionFormat === 'multi' };
}
