import { unescape } from 'node:querystring';
import { isDeepStrictEqual } from 'node:util';

import { BadRequestException } from '@nestjs/common';
import { isObject, type JsonObject, mapValues, PLACEHOLDER } from '@penstock/protocol';
import { credentialsIn } from '@penstock/secrets';

import { member, type Shape } from './shape.ts';

export { PLACEHOLDER };

/** Shorter parts of a secret are not scrubbed by themselves: they are too likely to be words. */
const MIN_PART_LENGTH = 8;

export function masked(value: JsonObject, shape: Shape): JsonObject;
export function masked(value: unknown, shape: Shape): unknown;
export function masked(value: unknown, shape: Shape): unknown {
  if (Array.isArray(value)) return value.map((item) => masked(item, shape.item()));
  if (isObject(value)) return mapValues(value, (field, name) => masked(field, shape.field(name)));
  return shape.isSecret(value) ? PLACEHOLDER : value;
}

/** With the parts that a plugin may use alone: a URL's password, or one key of several. */
export function secretsIn(value: unknown, shape: Shape): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => secretsIn(item, shape.item()));
  if (isObject(value)) {
    return Object.entries(value).flatMap(([name, field]) => secretsIn(field, shape.field(name)));
  }
  if (!shape.isSecret(value)) return [];
  const credentials = credentialsIn(value).flatMap((text) => [text, unescape(text)]);
  const parts = value.split(/[\s,;]+/).filter((part) => part.length >= MIN_PART_LENGTH);
  return [value, ...credentials, ...parts];
}

/** Puts back the secrets that `posted` gives as placeholders or leaves out. Null removes one. */
export function unmasked(posted: unknown, stored: unknown, shape: Shape, path: string): unknown {
  if (posted === PLACEHOLDER) {
    if (shape.isSecret(stored)) return stored;
    // Where there is no secret, stars are just text: a filter's mask, for one.
    if (typeof stored === 'string' && !shape.isSecret(posted)) return posted;
    throw new BadRequestException(`${path}: No stored secret belongs here. Send its value.`);
  }
  if (Array.isArray(posted)) {
    const items = Array.isArray(stored) ? stored : [];
    return posted.map((item, index) => {
      const original = originalOf(posted, index, items, shape.item());
      return unmasked(item, original, shape.item(), `${path}[${index}]`);
    });
  }
  if (!isObject(posted)) return posted;

  const kept = Object.entries(isObject(stored) ? stored : {}).filter(
    ([name, value]) => secretsIn(value, shape.field(name)).length > 0,
  );
  const given = mapValues(posted, (value, name) =>
    unmasked(value, member(stored, name), shape.field(name), `${path}.${name}`),
  );
  const removed = new Set(kept.map(([name]) => name).filter((name) => given[name] === null));
  const entries = [...kept, ...Object.entries(given)];
  return Object.fromEntries(entries.filter(([name]) => !removed.has(name)));
}

/** The stored item that a posted one stands for. A secret must never pass to its neighbour. */
function originalOf(posted: unknown[], index: number, stored: unknown[], shape: Shape): unknown {
  const item = posted[index];
  if (!JSON.stringify(item).includes(PLACEHOLDER)) return undefined;
  const readsAs = (original: unknown, read: unknown): boolean =>
    isDeepStrictEqual(masked(original, shape), read);

  const lookalikes = stored.filter((original) => readsAs(original, item));
  const twins = posted.flatMap((other, at) => (isDeepStrictEqual(other, item) ? [at] : []));
  if (lookalikes.length === twins.length) return lookalikes[twins.indexOf(index)];

  const isEditedInPlace =
    posted.length === stored.length &&
    (lookalikes.includes(stored[index]) || !posted.some((read) => readsAs(stored[index], read)));
  return isEditedInPlace ? stored[index] : undefined;
}
