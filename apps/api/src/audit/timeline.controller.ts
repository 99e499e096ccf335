import { Controller, Get, NotFoundException, Param } from '@nestjs/common';

import { Returns } from '../http/returns.ts';
import { type Caller, CurrentCaller } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { AuditSearch } from './audit-search.ts';
import { stepsOf, type Timeline, timelineView } from './timeline.ts';

const MAX_STEPS = 1000;

@Controller('api/v1/turns')
@Permit('self')
export class TimelineController {
  constructor(private readonly search: AuditSearch) {}

  /** One's own turn. Those who may read the audit see any, and someone else's is like none. */
  @Get(':turn')
  @Returns(timelineView)
  async get(@Param('turn') id: string, @CurrentCaller() caller: Caller): Promise<Timeline> {
    const readsAudit = caller.role === 'admin' || caller.role === 'auditor';
    const user_id = readsAudit ? undefined : caller.id;
    const { items, next } = await this.search.page({ turn_id: id, user_id, limit: MAX_STEPS });
    const records = items.toReversed();
    const first = records.find(({ actor }) => actor);
    if (!first) throw new NotFoundException('There is no such turn, or it is not yours.');
    return {
      id,
      time: records[0]!.time,
      user: { id: first.actor!.id, email: first.actor!.email },
      trace_id: first.trace_id,
      steps: stepsOf(records, readsAudit),
      is_complete: next === null,
    };
  }
}
