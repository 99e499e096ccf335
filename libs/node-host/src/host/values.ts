import { Fault } from '@penstock/protocol';

export function unusable(entryPoint: string, value: unknown, expected: string): Fault {
  const kind = Array.isArray(value) ? 'array' : typeof value;
  return new Fault('plugin_error', `\`${entryPoint}\` gave ${kind}, not ${expected}.`);
}

/** What is about to be sent. A cycle or a bigint fails here, where the plugin gets the blame. */
export function asJson<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value)) as Value;
}
