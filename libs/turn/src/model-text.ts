import { parsedJson } from '@penstock/protocol';

export function withoutReasoning(reply: string): string {
  return reply.split('</think>').at(-1)!;
}

/** Models wrap their JSON in prose, code fences or reasoning. */
export function jsonIn(reply: string): unknown {
  const said = withoutReasoning(reply);
  return parsedJson(said.slice(said.indexOf('{'), said.lastIndexOf('}') + 1));
}
