import { Inject, Injectable } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { Bus } from '@penstock/bus';
import { log } from '@penstock/logging';
import { type ChatRequest, Fault } from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';
import type { FastifyReply, FastifyRequest } from 'fastify';

import { describeError } from '../http/errors.ts';
import { Snapshots } from '../snapshots/snapshots.ts';
import { Planner } from './planning/planner.ts';
import { EventStream } from './responses/event-stream.ts';
import type { TurnResponse } from './responses/turn-response.ts';
import { WholeResponse } from './responses/whole-response.ts';
import { RunningTurn, type TurnServices } from './running/running-turn.ts';
import { TurnRegistry } from './turn-registry.ts';

const CALLER_LEFT = new Fault('cancelled', 'The caller closed the connection.');

/** Answers a chat request with one turn. */
@Injectable()
export class Conductor {
  private readonly services: TurnServices;

  constructor(
    private readonly turns: TurnRegistry,
    bus: Bus,
    audit: AuditLog,
    planner: Planner,
    snapshots: Snapshots,
    @Inject(SETTINGS) settings: Settings,
  ) {
    this.services = { bus, audit, planner, snapshots, settings };
  }

  serve(body: ChatRequest, http: FastifyRequest, reply: FastifyReply): Promise<void> {
    const id = this.turns.newId();
    const response = body.stream
      ? new EventStream(id, body, reply)
      : new WholeResponse(id, body, reply);
    const turn = new RunningTurn({ id, body, http, audience: response }, this.services);
    if (reply.raw.destroyed) turn.abort(CALLER_LEFT);
    reply.raw.once('close', () => turn.abort(CALLER_LEFT));
    return this.turns.track(turn, () => respond(turn, response));
  }
}

async function respond(turn: RunningTurn, response: TurnResponse): Promise<void> {
  try {
    response.conclude(await turn.run());
    log.debug({ turn_id: turn.id }, 'Turn ended');
  } catch (error) {
    const { status, headers, body } = describeError(error);
    // The message can quote the user's text, so it is for the caller and the audit record only.
    log.info({ turn_id: turn.id, status, code: body.error.code }, 'Turn failed');
    const pointless = turn.mayHaveActed || body.error.code === 'plugin_error';
    const advice: Record<string, string> = pointless ? { 'x-should-retry': 'false' } : {};
    response.fail({ status, headers: { ...headers, ...advice }, body });
  }
}
