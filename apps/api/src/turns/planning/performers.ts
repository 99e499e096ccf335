import type { ResolvedModel } from '../../models/index.ts';
import type { RemoteFilter } from '../../pipelines/remote-filters.ts';
import type { InstalledPlugin } from '../../plugins/index.ts';
import type { BoundPlugin } from '../../workers/plugin-session.ts';

/** A plugin, ready to run for one user. */
export interface Performer extends BoundPlugin {
  plugin: InstalledPlugin;
}

export type PlannedFilter = Performer | RemoteFilter;

export interface PlannedModel extends ResolvedModel {
  /** Present if the model is a pipe. */
  pipe?: Performer;
}
