import { Injectable } from '@nestjs/common';
import { log } from '@penstock/logging';
import { type ChatRequest, Fault, isSaved } from '@penstock/protocol';
import type { Conclusion } from '@penstock/turn';
import type { FastifyReply, FastifyRequest } from 'fastify';

import { Attachments } from '../files/index.ts';
import { TaskSettings } from '../tasks/task-settings.ts';
import { requestedTasks, TaskTurn } from '../tasks/task-turn.ts';
import { TurnServices } from '../turns/running/turn.ts';
import { TurnRegistry } from '../turns/turn-registry.ts';
import { EventStream } from './responses/event-stream.ts';
import { endWithConnection, failureOf, type TurnResponse } from './responses/turn-response.ts';
import { WholeResponse } from './responses/whole-response.ts';
import { RunningTurn } from './running-turn.ts';
import { SavedResponse } from './saving/saved-response.ts';
import { SavingParts } from './saving/saving-parts.ts';

/** Answers a chat request with one turn. */
@Injectable()
export class Conductor {
  constructor(
    private readonly turns: TurnRegistry,
    private readonly services: TurnServices,
    private readonly saving: SavingParts,
    private readonly attachments: Attachments,
    private readonly taskSettings: TaskSettings,
  ) {}

  serve(body: ChatRequest, http: FastifyRequest, reply: FastifyReply): Promise<void> {
    const id = this.turns.newId();
    const direct = body.stream
      ? new EventStream(id, body, reply)
      : new WholeResponse(id, body, reply);
    const keeper = isSaved(body.chat_id)
      ? new SavedResponse(id, body, direct, this.saving)
      : undefined;
    const response = keeper ?? direct;
    const { attachments, services } = this;
    const turn = new RunningTurn(
      { id, body, http, audience: response, keeper, attachments },
      services,
    );
    // A browser comes back for a saved answer. A program that has given up sends its request again.
    if (!keeper || http.caller!.auth === 'api_key') endWithConnection(turn, reply);

    const respond = async (): Promise<void> => {
      try {
        const conclusion = await turn.run();
        await response.conclude(conclusion);
        if (keeper || response.takesEvents) await this.runTasks(turn, conclusion, http, response);
      } catch (error) {
        return response.fail(failureOf(turn, error));
      }
      log.debug({ turn_id: id }, 'Turn ended');
      return response.end();
    };
    return this.turns.track(turn, respond, keeper?.broadcast);
  }

  /** The answer is complete, whatever becomes of these. */
  private async runTasks(
    { id, body, filtered, filters }: RunningTurn,
    { text }: Conclusion,
    http: FastifyRequest,
    audience: TurnResponse,
  ): Promise<void> {
    if (requestedTasks(body).length === 0) return;
    const { model, messages } = filtered;
    const conversation = [...messages, { role: 'assistant', content: text }];
    const order = {
      id,
      http,
      audience,
      body,
      model,
      filters,
      conversation,
      settings: this.taskSettings,
    };
    const tasks = new TaskTurn(order, this.services);
    this.turns.handOver(tasks);
    await tasks.run().catch((error: unknown) => {
      log.info({ turn_id: id, code: Fault.from(error).code }, 'Tasks failed');
    });
  }
}
