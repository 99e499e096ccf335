import { type ChatRequest, parsedJson, textOf } from '@penstock/protocol';
import { z } from 'zod';

import type { Answer } from '../answer/answer.ts';
import { withLastQuestion } from '../request/attachments.ts';
import { quotation } from '../request/quotation.ts';
import type { Cast, Stage } from '../stage.ts';

const MAX_QUERY_LENGTH = 2000;
const INTRODUCTION =
  'These passages were found for the question. Use those that bear on it, and cite them as [1], [2] and so on.';

const found = z.array(z.object({ source: z.string(), content: z.string() }));

/** Searches for the last question, for a model that will not do so itself, and adds what is found. */
export async function injectPassages(
  request: ChatRequest,
  { filters }: Stage,
  cast: Cast,
  answer: Answer,
): Promise<ChatRequest> {
  cast.show(request);
  // An embedding model may read the query, so it passes the same hooks as any model's request.
  const { messages } = await filters.request(request);
  const question = messages.findLast(({ role }) => role === 'user');
  const query = textOf(question).slice(0, MAX_QUERY_LENGTH).trim();
  if (!query) return request;

  const use = { name: cast.searchTool!, arguments: JSON.stringify({ query }) };
  const [result] = await answer.hear((listener) => cast.runTools([use], listener));
  const passages = found.safeParse(parsedJson(result!)).data ?? [];
  if (passages.length === 0) return request;

  const names = [...new Set(passages.map(({ source }) => source))];
  const blocks = passages.map(({ source, content }) =>
    quotation('source', { id: String(names.indexOf(source) + 1), name: source, text: content }),
  );
  return withLastQuestion(request, [INTRODUCTION, ...blocks].join('\n'));
}
