import type { ServedTool } from '@penstock/protocol';

import type { ToolServer } from './server-forms.ts';

/** The name under which a model is offered the tool, unless that clashes or is too long. */
export function offeredName({ binding, info }: ToolServer, { name }: ServedTool): string {
  return binding.via === 'openapi' ? name : `${info.id}_${name}`;
}

/** The tools that the filter lets through, and those of its entries that name none. */
export function choose(
  server: ToolServer,
  tools: ServedTool[],
): { chosen: ServedTool[]; unmatched: string[] } {
  const given = server.config.function_name_filter_list ?? [];
  const entries = (typeof given === 'string' ? given.split(',') : given)
    .map((entry) => entry.trim())
    .filter(Boolean);
  const names = (tool: ServedTool) => (entry: string) =>
    [tool.name, offeredName(server, tool)].some((name) => fits(entry.replace(/^!\s*/, ''), name));
  const blocked = entries.filter((entry) => entry.startsWith('!'));
  const allowed = entries.filter((entry) => !entry.startsWith('!'));
  return {
    chosen: tools.filter(
      (tool) => (allowed.length === 0 || allowed.some(names(tool))) && !blocked.some(names(tool)),
    ),
    unmatched: entries.filter((entry) => !tools.some((tool) => names(tool)(entry))),
  };
}

/** `*` stands for any text. */
function fits(pattern: string, name: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return name === pattern;
  let end = first.length;
  for (const part of rest) {
    const at = name.indexOf(part, end);
    if (at < 0) return false;
    end = at + part.length;
  }
  return name.startsWith(first) && name.slice(end).endsWith(last);
}
