import { Fault } from '@penstock/protocol';

import type { ResolvedModel } from '../../models/index.ts';
import { buttonsOf } from '../../plugins/index.ts';
import { PluginTools } from '../tools/plugin-tools.ts';
import type { Performer, PlannedFilter } from './performers.ts';
import type { Plans } from './plans.ts';

/** One turn's plans, with a version under review in place of the live one. */
export function withTrial(
  plans: Plans,
  trial: Performer,
  modelOfPipe: (id: string) => Promise<ResolvedModel>,
): Plans {
  const { id, description } = trial.plugin;
  const isAnother = ({ plugin }: PlannedFilter): boolean => plugin.id !== id;
  const changes: Record<typeof description.type, Partial<Plans>> = {
    tool: {
      tool: async (wanted) => (wanted === id ? new PluginTools(trial) : plans.tool(wanted)),
      tools: async (model, chosen) => {
        const others = (chosen ?? []).filter((wanted) => wanted !== id);
        return [...(await plans.tools(model, others)), new PluginTools(trial)];
      },
    },
    filter: {
      // Last, whatever its priority, so that it sees nothing that an approved inlet removes.
      filters: async (model, chosen) => {
        const { running, declined } = await plans.filters(model, chosen);
        return { running: [...running.filter(isAnother), trial], declined };
      },
    },
    pipe: {
      model: async (wanted) =>
        wanted === id || wanted.startsWith(`${id}.`)
          ? { ...(await modelOfPipe(wanted)), pipe: trial }
          : plans.model(wanted),
    },
    action: {
      action: async (_, button) => {
        if (buttonsOf(trial.plugin).some((one) => one.id === button)) return trial;
        throw new Fault('invalid_request', `This version has no action "${button}".`);
      },
    },
    event: {},
  };
  return { ...plans, ...changes[description.type] };
}
