import { type ChatRequest, epochSeconds, type Message, textOf } from '@penstock/protocol';

import type { Cast, Filters } from '../stage.ts';
import type { Answer } from './answer.ts';

/** Shows the outlets the filtered conversation with its answer, and adopts their version of that. */
export async function runOutlets(
  answer: Answer,
  { model, messages: history }: ChatRequest,
  filters: Filters,
  labels: Cast['labels'],
): Promise<void> {
  const draft = await answer.draft();
  if (filters.outlets === 'none') return;

  const timestamp = epochSeconds(Date.now());
  const own: Message = { id: labels.id, role: 'assistant', timestamp, ...draft };
  const messages = [...history, own];
  await answer.revise(async () => {
    const edited = await filters.outlet({ ...labels, model, messages });
    return answerIn(edited.messages, labels.id);
  });
}

/** An outlet may rebuild the messages without their ids, or remove the answer altogether. */
function answerIn(messages: Message[], id: string): string {
  const found = messages.findLast((message) => message.id === id) ?? messages.at(-1);
  return found?.role === 'assistant' ? textOf(found) : '';
}
