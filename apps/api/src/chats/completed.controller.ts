import { Body, Controller, Post } from '@nestjs/common';
import { isSaved } from '@penstock/protocol';
import { z } from 'zod';

import { type Caller, CurrentCaller } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { Answers } from './answers.ts';

const completedForm = z.looseObject({
  model: z.string(),
  chat_id: z.string(),
  id: z.string(),
  messages: z.array(z.looseObject({ id: z.string().nullish() })).default([]),
});
type CompletedForm = z.infer<typeof completedForm>;

@Controller()
@Permit('chat')
export class CompletedController {
  constructor(private readonly answers: Answers) {}

  /** Older clients call this to have the outlets run. The turn has run them, so it only reports. */
  @Post('api/chat/completed')
  async completed(
    @Body({ schema: completedForm }) form: CompletedForm,
    @CurrentCaller() caller: Caller,
  ): Promise<CompletedForm> {
    if (!isSaved(form.chat_id)) return form;
    const chat = await this.answers.chatOf(caller, form.chat_id);
    const saved = chat.messages.find(({ id, fields }) => id === form.id && fields.done);
    const messages = form.messages.map((message) =>
      saved && message.id === saved.id ? { ...message, content: saved.fields.content } : message,
    );
    return { ...form, messages };
  }
}
