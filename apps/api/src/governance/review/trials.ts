import { BadRequestException, ForbiddenException, Injectable } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import type { Description } from '@penstock/protocol';
import type { FastifyReply, FastifyRequest } from 'fastify';

import { Actions } from '../../actions/actions.ts';
import { Conductor } from '../../chat/conductor.ts';
import type { Requester } from '../../identity/caller.ts';
import { type LogLine, PluginLogs } from '../../plugins/activity/plugin-logs.ts';
import type { InstalledPlugin } from '../../plugins/index.ts';
import { pluginEventOf, requireRunnable } from '../../plugins/installed-plugin.ts';
import { confined } from '../../plugins/source/confined.ts';
import { TurnLimits } from '../../turns/turn-limits.ts';
import { NotPending } from './approvals.ts';
import { History, type VersionAddress } from './history.ts';
import type { ActionTrial, ChatTrial, GivenValves } from './review-forms.ts';

interface Attempt {
  address: VersionAddress;
  by: Requester;
  http: FastifyRequest;
  reply: FastifyReply;
}

/** The only way that a version under review gets into a turn: its author's, at their request. */
@Injectable()
export class Trials {
  constructor(
    private readonly history: History,
    private readonly conductor: Conductor,
    private readonly actions: Actions,
    private readonly limits: TurnLimits,
    private readonly logs: PluginLogs,
    private readonly audit: AuditLog,
  ) {}

  async chat({ valves, user_valves, ...body }: ChatTrial, attempt: Attempt): Promise<void> {
    const { http, reply } = attempt;
    const trial = await this.admit(attempt, ['tool', 'filter', 'pipe'], { valves, user_valves });
    const model = body.model ?? (trial.description.type === 'pipe' ? trial.id : undefined);
    if (!model) throw new BadRequestException('Name the `model` to try it with.');
    return this.limits.within(http, () => this.conductor.serve({ ...body, model }, http, reply));
  }

  async press(
    action: string,
    { valves, user_valves, ...form }: ActionTrial,
    attempt: Attempt,
  ): Promise<void> {
    await this.admit(attempt, ['action'], { valves, user_valves });
    return this.limits.within(attempt.http, () => this.actions.serve({ ...attempt, action, form }));
  }

  /** Only what it printed in the caller's own turns: the same code may have served others. */
  async output(address: VersionAddress, by: Requester): Promise<LogLine[]> {
    const { row } = await this.history.find(address, by);
    const lines = await this.logs.read(address, 0);
    return lines.filter(
      (line) => line.plugin_version === row.hash && line.user_id === by.caller.id,
    );
  }

  private async admit(
    { address, by, http }: Attempt,
    types: Description['type'][],
    { valves, user_valves: userValves }: GivenValves,
  ): Promise<InstalledPlugin> {
    const { proposed, row } = await this.history.find(address, by);
    if (row.submission?.status !== 'pending') throw new NotPending();
    const trial = confined({ ...proposed, isActive: true }, { valves, userValves });
    const event = pluginEventOf('plugin.try', trial, by.actor, { version_id: row.id });
    if (row.authorId !== by.caller.id || by.caller.delegate) {
      await this.audit.record(event, 'denied');
      throw new ForbiddenException('Until it is approved, a version runs only for its author.');
    }
    requireRunnable(trial);
    const { type } = trial.description;
    if (!types.includes(type)) {
      throw new BadRequestException(
        `This route tries ${types.join(', ')}; the version is of type ${type}.`,
      );
    }
    await this.audit.record(event, 'success');
    return (http.trial = trial);
  }
}
