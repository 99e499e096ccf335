import { ForbiddenException, Inject, Injectable } from '@nestjs/common';
import { type Actor, type AuditEvent, AuditLog } from '@penstock/audit';
import type { JsonObject } from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';

import { type InstalledPlugin, pluginEventOf } from '../installed-plugin.ts';
import type { Runnable } from '../plugin-catalogue.ts';
import { effectivePolicy } from '../policy/policy.ts';

export const NO_VALVES = { value: {}, seal: null };

/** An interpreter or the loader would run what these name or hold. */
const LOADS_CODE = /^(NODE_OPTIONS|NODE_PATH|PYTHON\w*|LD_\w+|BASH_ENV|PATH)$/;

/** All that unapproved code has of its plugin's: time and memory. */
export function confined<Plugin extends Omit<Runnable, 'hash' | 'lock'>>(
  plugin: Plugin,
  { valves = {}, userValves = {} }: { valves?: JsonObject; userValves?: JsonObject } = {},
): Plugin {
  const { timeout_seconds, memory_mb } = plugin.policy;
  return {
    ...plugin,
    policy: effectivePolicy({ timeout_seconds, memory_mb }),
    valves: { value: valves, seal: null },
    trial: { userValves },
  };
}

/** Whose code goes live unreviewed, and who may approve the rest. Refusals are audited. */
@Injectable()
export class ReviewRule {
  private readonly takesTwo: boolean;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly audit: AuditLog,
  ) {
    this.takesTwo = settings.PENSTOCK_TWO_PERSON_RULE === 'on';
  }

  /** Every save asks, whether it creates, updates or rolls back. Null is Penstock itself. */
  async goesLive(author: Actor | null): Promise<boolean> {
    if (author?.delegate) {
      // The key's owner could save in another's name, and then approve in their own.
      await this.refuse(
        { action: 'plugin.submit', actor: author },
        'A delegate key saves no code.',
      );
    }
    return author === null || (author.role === 'admin' && !this.takesTwo);
  }

  async checkApproval(approval: AuditEvent, authorId: string): Promise<void> {
    if (this.takesTwo && approval.actor?.id === authorId) {
      const reason = 'Another administrator must approve your version (PENSTOCK_TWO_PERSON_RULE).';
      await this.refuse(approval, reason);
    }
  }

  /** For a change that would run code which has no version for a second person to approve. */
  async checkUnreviewable(change: AuditEvent, what: string): Promise<void> {
    if (!this.takesTwo) return;
    const reason = `${what} could run code that nobody has reviewed (PENSTOCK_TWO_PERSON_RULE).`;
    await this.refuse(change, reason);
  }

  async checkEnvironment(
    plugin: InstalledPlugin,
    env: Record<string, string>,
    actor: Actor,
  ): Promise<void> {
    const changed = Object.keys(env).filter((name) => env[name] !== plugin.policy.env[name]);
    const name = changed.find((one) => LOADS_CODE.test(one));
    if (!name) return;
    const change = pluginEventOf('policy.update', plugin, actor, { env: [name] });
    await this.checkUnreviewable(change, `env.${name}`);
  }

  private async refuse(event: AuditEvent, reason: string): Promise<never> {
    await this.audit.record({ ...event, detail: { ...event.detail, reason } }, 'denied');
    throw new ForbiddenException(reason);
  }
}
