import type { Requester } from '../../identity/caller.ts';
import type { ResolvedModel } from '../../models/index.ts';
import type { InstalledPlugin } from '../../plugins/index.ts';
import type { ToolSource } from '../tools/tool-source.ts';
import type { Performer, PlannedFilter, PlannedModel } from './performers.ts';

export interface PlannedFilters {
  running: PlannedFilter[];
  declined: InstalledPlugin[];
}

type Choice = string[] | null | undefined;

/** One caller's view of the catalogue, as of one snapshot. Everything in it is access-checked. */
export interface Plans extends Requester {
  epoch: number;
  model(id: string): Promise<PlannedModel>;
  /** A model that an administrator has chosen for everyone, whoever else may use it. */
  appointedModel(id: string): Promise<PlannedModel>;
  /** The action behind one of a model's buttons. */
  action(model: ResolvedModel, button: string): Promise<Performer>;
  filters(model: ResolvedModel, chosen: Choice): Promise<PlannedFilters>;
  /** Undefined if the tool does not exist, or the caller may not use it. */
  tool(id: string): Promise<ToolSource | undefined>;
  /** The request's own choice must be allowed in full. Of a model's, the caller gets what they may. */
  tools(model: ResolvedModel, chosen: Choice): Promise<ToolSource[]>;
  /** All that the caller may use. */
  allTools(): Promise<ToolSource[]>;
}
