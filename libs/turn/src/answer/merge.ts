import { isObject, type JsonObject } from '@penstock/protocol';

/** Providers repeat these in every delta, where other strings are pieces of a longer one. */
const REPEATED = new Set(['role', 'id', 'type', 'name', 'channel', 'format']);

/** Adds a delta to what came before it: text and lists grow, and anything else is replaced. */
export function append(whole: JsonObject, delta: JsonObject, except?: Set<string>): JsonObject {
  for (const key in delta) {
    const added = delta[key];
    if (added == null || except?.has(key) || key === '__proto__') continue;
    const held = whole[key];
    if (typeof held === 'string' && typeof added === 'string' && !REPEATED.has(key)) {
      whole[key] = held + added;
    } else if (Array.isArray(added)) {
      const list: unknown[] = Array.isArray(held) ? held : [];
      for (const item of added) list.push(item);
      whole[key] = list;
    } else {
      whole[key] = isObject(added) ? append(isObject(held) ? held : {}, added) : added;
    }
  }
  return whole;
}

/** Token counts of two model calls, added up at every depth. */
export function addUsage(total: JsonObject, usage: JsonObject): JsonObject {
  const sums = Object.entries(usage).map(([key, added]): [string, unknown] => {
    const held = total[key];
    if (typeof held === 'number' && typeof added === 'number') return [key, held + added];
    return [key, isObject(held) && isObject(added) ? addUsage(held, added) : (added ?? held)];
  });
  return { ...total, ...Object.fromEntries(sums) };
}
