import { type ChatRequest, type Message, textOf } from '@penstock/protocol';

/** Filters are written for strings, and text sent as a list of parts would slip past them. */
export function flattenText(request: ChatRequest): ChatRequest {
  const messages = request.messages.map((message) =>
    Array.isArray(message.content) && message.content.every(({ type }) => type === 'text')
      ? { ...message, content: textOf(message) }
      : message,
  );
  return { ...request, messages };
}

/** Adds text to a message, and keeps its images and files. */
export function withText(message: Message, text: string, place: 'before' | 'after'): Message {
  const around = <Part>(own: Part[], added: Part): Part[] =>
    place === 'before' ? [added, ...own] : [...own, added];
  const content = Array.isArray(message.content)
    ? around(message.content, { type: 'text', text })
    : around(message.content ? [message.content] : [], text).join('\n\n');
  return { ...message, content };
}
