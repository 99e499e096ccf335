import { Inject, Injectable } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { mapValues, type Policy, withoutNulls } from '@penstock/protocol';
import { Vault } from '@penstock/secrets';
import { SETTINGS, type Settings } from '@penstock/settings';

import { ReviewRule } from '../../access/review-rule.ts';
import { requireCurrent, requireWritten, revise, type Revision } from '../../http/revisions.ts';
import type { Requester } from '../../identity/caller.ts';
import { masked, member, Shape, unmasked } from '../../secrets/index.ts';
import {
  type InstalledPlugin,
  pluginEventOf,
  type PluginKey,
  sealContext,
} from '../installed-plugin.ts';
import { PluginAccess } from '../plugin-access.ts';
import { effectivePolicy, type PolicyChoices, policyChoices, type PolicyForm } from './policy.ts';

/** An interpreter or the loader would run what these name or hold. */
const LOADS_CODE = /^(NODE_OPTIONS|NODE_PATH|PYTHON\w*|LD_\w+|BASH_ENV|PATH)$/;

const ENVIRONMENT = Shape.of(null);

@Injectable()
export class Policies {
  constructor(
    private readonly access: PluginAccess,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly rule: ReviewRule,
  ) {}

  async read(key: PluginKey, by: Requester): Promise<Revision<Policy>> {
    const { policy, policyChoices: stored } = await this.access.get(key, by, 'write');
    return { value: viewOf(policy), seal: stored.seal };
  }

  /** Only the fields that have been set. */
  async choices(key: PluginKey, by: Requester): Promise<PolicyChoices> {
    const { policy, policyChoices: stored } = await this.access.get(key, by, 'write');
    return { ...stored.value, env: stored.value.env && (viewOf(policy).env as Policy['env']) };
  }

  /** Changes only the fields that the form names. */
  update(
    key: PluginKey,
    form: PolicyForm,
    ifMatch: string | undefined,
    by: Requester,
  ): Promise<Revision<Policy>> {
    return revise(async () => {
      const plugin = await this.access.get(key, by, 'write');
      const stored = plugin.policyChoices;
      requireCurrent(stored, ifMatch);

      const { env, ...others } = form;
      const restore = (value: unknown, name: string): unknown =>
        unmasked(value, member(stored.value.env, name), ENVIRONMENT.field(name), `env.${name}`);
      const changes = env ? { ...others, env: mapValues(env, restore) } : form;
      const choices = policyChoices.parse(withoutNulls({ ...stored.value, ...changes }));
      await this.checkEnvironment(plugin, choices.env ?? {}, by.actor);
      const seal = this.vault.seal(choices, sealContext(plugin, 'policy'));

      // Any variable may be a secret, so the record has only their names.
      const detail = { ...others, env: env && Object.keys(env) };
      const event = pluginEventOf('policy.update', plugin, by.actor, detail);
      await this.audit.change(event, async (tx) => {
        const where = { ...key, sealedPolicy: stored.seal };
        requireWritten(await tx.plugin.updateMany({ where, data: { sealedPolicy: seal } }));
      });
      return {
        value: viewOf(effectivePolicy(choices, plugin.description, this.settings.PENSTOCK_POOLS)),
        seal,
      };
    });
  }

  private async checkEnvironment(
    plugin: InstalledPlugin,
    env: Record<string, string>,
    actor: Actor,
  ): Promise<void> {
    const changed = Object.keys(env).filter((name) => env[name] !== plugin.policy.env[name]);
    const name = changed.find((one) => LOADS_CODE.test(one));
    if (!name) return;
    const change = pluginEventOf('policy.update', plugin, actor, { env: [name] });
    await this.rule.checkUnreviewable(change, `env.${name}`);
  }
}

function viewOf(policy: Policy): Policy {
  return { ...policy, env: masked(policy.env, ENVIRONMENT) as Policy['env'] };
}
