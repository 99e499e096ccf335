import { Injectable, NotFoundException } from '@nestjs/common';
import { isSaved, type PluginEvent } from '@penstock/protocol';
import type { FastifyReply, FastifyRequest } from 'fastify';

import { EventStream } from '../chat/responses/event-stream.ts';
import {
  endWithConnection,
  failureOf,
  refuse,
  TURN_HEADER,
} from '../chat/responses/turn-response.ts';
import { SavingParts } from '../chat/saving/saving-parts.ts';
import { StillAnswering } from '../chats/answers.ts';
import type { SavedChat } from '../chats/index.ts';
import type { Requester } from '../identity/caller.ts';
import { TurnServices } from '../turns/running/turn.ts';
import { TurnRegistry } from '../turns/turn-registry.ts';
import { type ActionForm, bodyFor, editsIn } from './action-body.ts';
import { ActionEdits } from './action-edits.ts';
import { ActionTurn } from './action-turn.ts';

export interface ActionRequest {
  action: string;
  form: ActionForm;
  by: Requester;
  http: FastifyRequest;
  reply: FastifyReply;
}

/** Answers with what an action returns: as JSON, or with `include_events` as a stream's last event. */
@Injectable()
export class Actions {
  constructor(
    private readonly turns: TurnRegistry,
    private readonly services: TurnServices,
    private readonly saving: SavingParts,
  ) {}

  async serve({ action, form, by, http, reply }: ActionRequest): Promise<void> {
    const chat = await this.chatOf(form, by);
    const id = this.turns.newId();
    const body = bodyFor(form, chat?.messages ?? []);
    const edits =
      chat &&
      new ActionEdits(this.saving, { by, turnId: id, chatId: chat.id, messageId: form.id! });
    const stream = form.include_events
      ? new EventStream(id, { model: form.model, include_events: true }, reply)
      : undefined;
    const audience = {
      takesEvents: Boolean(stream),
      event: async (event: PluginEvent): Promise<void> => {
        const shown = edits && !event.call_id ? await edits.hear(event) : event;
        await stream?.event(shown);
      },
    };
    const turn = new ActionTurn({ id, http, audience, action, form, body }, this.services);
    endWithConnection(turn, reply);

    return this.turns.track(turn, async () => {
      try {
        const result = (await turn.run().finally(() => edits?.saveEvents())) ?? null;
        await edits?.saveReturned(editsIn(result, body));
        if (!stream)
          return void reply
            .code(200)
            .header(TURN_HEADER, id)
            .type('application/json')
            .send(JSON.stringify(result));
        void stream.event({ type: 'action:result', data: result });
        stream.end();
      } catch (error) {
        const failure = failureOf(turn, error);
        if (stream) stream.fail(failure);
        else refuse(reply, id, failure);
      }
    });
  }

  private async chatOf(
    { chat_id: chatId, id }: ActionForm,
    { caller }: Requester,
  ): Promise<SavedChat | undefined> {
    if (!isSaved(chatId)) return undefined;
    const chat = await this.saving.answers.chatOf(caller, chatId);
    const message = chat.messages.find((one) => one.id === id);
    if (!message) throw new NotFoundException('The chat has no message with that `id`.');
    if (message.turnId) throw new StillAnswering();
    return chat;
  }
}
