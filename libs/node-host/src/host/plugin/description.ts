import { type Description, hookName } from '@penstock/protocol';
import type { Filter, Tool } from '@penstock/sdk';
import { z } from 'zod';

import type { LoadedPlugin } from './loaded-plugin.ts';
import { jsonSchemaOf } from './schemas.ts';

const HEAD = String.raw`(?:async\s*)?(?:function\s*\w*\s*|outlet\s*)?\(\s*(\w+)[\w\s,{}]*\)`;
const LOGGING = String.raw`console\.\w+\((?:[\w\s,.]|'[^'\\]*'|"[^"\\]*")*\);?\s*`;
const BODY = String.raw`=>\s*\1|(?:=>\s*)?\{\s*(?:${LOGGING})*return \1;?\s*\}`;
/** A function that at most logs, and returns its argument. Anything else counts as an edit. */
const ONLY_RETURNS = new RegExp(String.raw`^${HEAD}\s*(?:${BODY})$`);

/** What loading reveals. */
export function describe({ definition, valves }: LoadedPlugin): Description {
  const filter: Filter = definition.type === 'filter' ? definition : {};
  const tools: Record<string, Tool> = definition.type === 'tool' ? definition.tools : {};
  const actions = definition.type === 'action' ? definition.actions : undefined;
  return {
    type: definition.type,
    tools: Object.entries(tools).map(([name, { description, input = z.object({}) }]) => ({
      name,
      description,
      parameters: jsonSchemaOf(input),
    })),
    hooks: hookName.options.filter((name) => filter[name]),
    outletEdits: filter.outlet !== undefined && !ONLY_RETURNS.test(filter.outlet.toString()),
    toggle: filter.toggle ?? false,
    fileHandler: filter.fileHandler ?? false,
    citation: definition.type === 'tool' ? definition.citation : undefined,
    actions: actions?.map(({ id, name, icon }) => ({ id, name, icon_url: icon })),
    icon: definition.icon ?? null,
    manifold: definition.type === 'pipe' && definition.models !== undefined,
    valves: valves.valves.schema(),
    userValves: valves.userValves.schema(),
    warnings: [],
  };
}
