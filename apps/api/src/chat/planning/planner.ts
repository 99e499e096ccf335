import { Injectable } from '@nestjs/common';
import { Fault } from '@penstock/protocol';

import { may } from '../../access/index.ts';
import { actorOf, type Caller, type Requester, type RequestHead } from '../../identity/caller.ts';
import { Credentials, tokenOf } from '../../identity/credentials.ts';
import { OAuthTokens } from '../../identity/sign-on/oauth-tokens.ts';
import { ModelDirectory, type ResolvedModel } from '../../models/index.ts';
import { type RemoteFilter, RemoteFilters } from '../../pipelines/remote-filters.ts';
import { buttonsOf, type InstalledPlugin, PluginCatalogue } from '../../plugins/index.ts';
import type { Snapshot } from '../../snapshots/snapshots.ts';
import type { BoundPlugin } from '../../workers/plugin-session.ts';
import { inOrder, selectFilters } from './filter-selection.ts';

/** A plugin, ready to run for one user. */
export interface Performer extends BoundPlugin {
  plugin: InstalledPlugin;
}

export interface PlannedModel extends ResolvedModel {
  /** Present if the model is a pipe. */
  pipe?: Performer;
}

export type PlannedFilter = Performer | RemoteFilter;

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
  tool(id: string): Promise<Performer | undefined>;
  /** The request's own choice must be allowed in full. Of a model's, the caller gets what they may. */
  tools(model: ResolvedModel, chosen: Choice): Promise<Performer[]>;
}

@Injectable()
export class Planner {
  constructor(
    private readonly credentials: Credentials,
    private readonly directory: ModelDirectory,
    private readonly catalogue: PluginCatalogue,
    private readonly oauthTokens: OAuthTokens,
    private readonly remoteFilters: RemoteFilters,
  ) {}

  async plansFor(http: RequestHead, snapshot: Snapshot): Promise<Plans> {
    const caller = await this.credentials.recall(http, snapshot);
    const actor = actorOf(caller, http);
    const remembered = (plugin: InstalledPlugin): Promise<Performer> =>
      snapshot.read(`bound ${caller.id} ${plugin.versionId}`, async () => ({
        ...(await this.catalogue.bind(plugin, caller.id)),
        plugin,
      }));
    // The token is one session's, so it stays out of the snapshot, which a user's sessions share.
    const withToken = async (plugin: InstalledPlugin): Promise<Performer> => {
      const performer = await remembered(plugin);
      const oauthToken = await this.oauthTokens.accessToken(tokenOf(http), actor);
      if (!oauthToken) return performer;
      const secrets = [...performer.binding.secrets, oauthToken.access_token];
      return { ...performer, binding: { ...performer.binding, oauthToken, secrets } };
    };
    const bind = (plugin: InstalledPlugin): Promise<Performer> =>
      plugin.policy.grants.includes('oauth_token') ? withToken(plugin) : remembered(plugin);

    const tool: Plans['tool'] = async (id) => {
      const found = await snapshot.read(`tool ${id}`, () => this.catalogue.find('tool', id));
      return found?.isActive && may(caller, 'read', found) ? bind(found) : undefined;
    };

    const modelFor = async (user: Caller, id: string): Promise<PlannedModel> => {
      const model = await snapshot.read(`model ${user.role} ${user.id} ${id}`, () =>
        this.directory.resolve(user, actor, id),
      );
      const { target } = model;
      return target.type === 'pipe' ? { ...model, pipe: await bind(target.plugin) } : model;
    };

    return {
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
        const tools: Performer[] = [];
        for (const id of new Set(chosen ?? model.toolIds)) {
          const found = await tool(id);
          if (found) tools.push(found);
          else if (chosen) throw new Fault('forbidden', `You have no tool with the id "${id}".`);
        }
        return tools;
      },
    };
  }
}
