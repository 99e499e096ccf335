import type { Tool } from '@modelcontextprotocol/server';
import { nameTools } from '@penstock/turn';

import type { ToolSource } from '../turns/tools/tool-source.ts';

export interface OfferedTool {
  source: ToolSource;
  method: string;
  listing: Tool;
}

/**
 * A client keeps a list for long, so every name has its source's id: a bare one could pass to
 * another source's tool between the list and the call.
 */
export function offeredTools(sources: ToolSource[]): OfferedTool[] {
  const methods = sources.flatMap((source) => source.specs.map((spec) => ({ source, spec })));
  const names = nameTools(
    methods.map(({ source, spec }) => ({ owner: source.id, name: `${source.id}_${spec.name}` })),
  );
  return methods.map(({ source, spec: { name, description, parameters } }, at) => ({
    source,
    method: name,
    listing: { name: names[at]!, description, inputSchema: { ...parameters, type: 'object' } },
  }));
}
