import { Fault, type hostMethods, type PluginKind, type ValveScope } from '@penstock/protocol';
import type { ParamsOf } from '@penstock/rpc';
import type { Plugin } from '@penstock/sdk';
import { z } from 'zod';

import type { Source } from './source.ts';
import { PerUserState, SharedState, type State } from './state.ts';
import { ValveSet } from './valves.ts';

const callable = z.custom((value) => typeof value === 'function', 'Expected a function');
const objectSchema = z.instanceof(z.ZodObject, { error: 'Expected a z.object' });

const common = z.strictObject({
  valves: objectSchema.optional(),
  userValves: objectSchema.optional(),
  state: callable.optional(),
  turnState: callable.optional(),
  icon: z.string().optional(),
});

const tool = z.strictObject({
  description: z.string(),
  input: objectSchema.optional(),
  run: callable,
});

/** Saving checks no types, and a misspelt hook must not give a filter that silently does nothing. */
const definition = z.discriminatedUnion('type', [
  common.extend({
    type: z.literal('tool'),
    tools: z.record(z.string(), tool),
    citation: z.boolean().optional(),
  }),
  common.extend({
    type: z.literal('filter'),
    toggle: z.boolean().optional(),
    fileHandler: z.boolean().optional(),
    inlet: callable.optional(),
    request: callable.optional(),
    stream: callable.optional(),
    outlet: callable.optional(),
  }),
  common.extend({
    type: z.literal('pipe'),
    models: z.union([z.array(z.unknown()), callable]).optional(),
    pipe: callable,
  }),
  common.extend({
    type: z.literal('action'),
    actions: z
      .array(
        z.strictObject({
          id: z.string(),
          name: z.string().optional(),
          icon: z.string().optional(),
        }),
      )
      .optional(),
    action: callable,
  }),
]);

const DEFINERS: Record<PluginKind, string> = {
  tool: 'defineTools',
  function: 'defineFilter, definePipe or defineAction',
};

/** A plugin's default export, checked, with its valves and its users' state. */
export class LoadedPlugin {
  readonly id: string;
  readonly definition: Plugin;
  readonly valves: Record<ValveScope, ValveSet>;
  readonly state: State;

  constructor(
    exported: unknown,
    readonly source: Source,
    { id, kind, state }: ParamsOf<typeof hostMethods.load>,
  ) {
    this.id = id;
    this.definition = checked(exported, kind);
    const { valves, userValves, state: initial = () => ({}) } = this.definition;
    this.valves = {
      valves: new ValveSet('Valves', valves),
      userValves: new ValveSet('UserValves', userValves),
    };
    this.state = state === 'shared' ? new SharedState(initial) : new PerUserState(initial);
  }

  as<Type extends Plugin['type']>(type: Type): Extract<Plugin, { type: Type }> {
    if (this.definition.type !== type) throw new Fault('plugin_error', `It is no ${type}.`);
    return this.definition as Extract<Plugin, { type: Type }>;
  }
}

function checked(exported: unknown, kind: PluginKind): Plugin {
  const { type } = Object(exported) as Partial<Plugin>;
  if (!type || (type === 'tool') !== (kind === 'tool')) {
    throw new Fault('plugin_error', `A ${kind}'s default export comes from ${DEFINERS[kind]}.`);
  }
  const { error } = definition.safeParse(exported);
  if (error) throw new Fault('plugin_error', `It is not well defined.\n${z.prettifyError(error)}`);
  return exported as Plugin;
}
