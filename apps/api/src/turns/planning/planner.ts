import { Inject, Injectable } from '@nestjs/common';
import { Fault } from '@penstock/protocol';

import { actorOf, type Caller, type RequestHead } from '../../identity/caller.ts';
import { Credentials, tokenOf } from '../../identity/credentials.ts';
import { OAuthTokens } from '../../identity/sign-on/oauth-tokens.ts';
import { ModelDirectory } from '../../models/index.ts';
import { RemoteFilters } from '../../pipelines/remote-filters.ts';
import { buttonsOf, type InstalledPlugin, PluginCatalogue } from '../../plugins/index.ts';
import type { Snapshot } from '../../snapshots/snapshots.ts';
import { pluginToolProvider } from '../tools/plugin-tools.ts';
import {
  TOOL_PROVIDERS,
  type ToolProvider,
  type ToolSource,
  type Viewer,
} from '../tools/tool-source.ts';
import { inOrder, selectFilters } from './filter-selection.ts';
import type { Performer, PlannedModel } from './performers.ts';
import type { Plans } from './plans.ts';
import { withTrial } from './trial-plans.ts';

@Injectable()
export class Planner {
  /** The first that has a tool id answers for it. */
  private readonly toolProviders: ToolProvider[];

  constructor(
    private readonly credentials: Credentials,
    private readonly directory: ModelDirectory,
    private readonly catalogue: PluginCatalogue,
    private readonly oauthTokens: OAuthTokens,
    private readonly remoteFilters: RemoteFilters,
    @Inject(TOOL_PROVIDERS) others: ToolProvider[],
  ) {
    this.toolProviders = [
      ...others,
      pluginToolProvider(catalogue, (plugin, viewer) => this.bind(plugin, viewer)),
    ];
  }

  async plansFor(http: RequestHead, snapshot: Snapshot): Promise<Plans> {
    const caller = await this.credentials.recall(http, snapshot);
    const actor = actorOf(caller, http);
    const viewer = { caller, actor, http, snapshot };
    const bind = (plugin: InstalledPlugin): Promise<Performer> => this.bind(plugin, viewer);

    const tool: Plans['tool'] = async (id) => {
      for (const provider of this.toolProviders) {
        const found = await provider.find(id, viewer);
        if (found) return found;
      }
      return undefined;
    };

    const modelFor = async (user: Caller, id: string): Promise<PlannedModel> => {
      const model = await snapshot.read(`model ${user.role} ${user.id} ${id}`, () =>
        this.directory.resolve(user, actor, id),
      );
      const { target } = model;
      return target.type === 'pipe' ? { ...model, pipe: await bind(target.plugin) } : model;
    };

    const plans: Plans = {
      caller,
      actor,
      epoch: snapshot.epoch,
      tool,
      model: (id) => modelFor(caller, id),
      appointedModel: (id) => modelFor({ ...caller, role: 'admin' }, id),
      action: async ({ actions }, button) => {
        const found = actions.find((one) => buttonsOf(one).some(({ id }) => id === button));
        if (found) return bind(found);
        throw new Fault('forbidden', `The model has no action "${button}".`, { status: 400 });
      },
      filters: async (model, chosen) => {
        const functions = await snapshot.read('functions', () => this.catalogue.activeFunctions());
        const { running, declined } = selectFilters(functions, model, chosen);
        const [remote, own] = await Promise.all([
          this.remoteFilters.for(model, snapshot),
          Promise.all(running.map(bind)),
        ]);
        return { running: inOrder(remote, own), declined };
      },
      tools: async (model, chosen) => {
        const tools: ToolSource[] = [];
        for (const id of new Set(chosen ?? model.toolIds)) {
          const found = await tool(id);
          if (found && !found.unavailable) tools.push(found);
          else if (chosen)
            throw (
              found?.unavailable ?? new Fault('forbidden', `You have no tool with the id "${id}".`)
            );
        }
        return tools;
      },
      allTools: async () => {
        const ids = await Promise.all(this.toolProviders.map((provider) => provider.ids(viewer)));
        const found = await Promise.all([...new Set(ids.flat())].map(tool));
        return found.filter((source) => source !== undefined);
      },
    };
    const { trial } = http;
    if (!trial) return plans;
    const performer = { ...(await this.catalogue.bind(trial, caller.id)), plugin: trial };
    return withTrial(plans, performer, (id) => this.directory.resolveOnTrial(trial, actor, id));
  }

  private async bind(plugin: InstalledPlugin, viewer: Viewer): Promise<Performer> {
    const { caller, actor, http, snapshot } = viewer;
    const performer = await snapshot.read(`bound ${caller.id} ${plugin.versionId}`, async () => ({
      ...(await this.catalogue.bind(plugin, caller.id)),
      plugin,
    }));
    if (!plugin.policy.grants.includes('oauth_token')) return performer;
    // The token is one session's, so it stays out of the snapshot, which a user's sessions share.
    const oauthToken = await this.oauthTokens.accessToken(tokenOf(http), actor);
    if (!oauthToken) return performer;
    const secrets = [...performer.binding.secrets, oauthToken.access_token];
    return { ...performer, binding: { ...performer.binding, oauthToken, secrets } };
  }
}
