import { type ChatRequest, type Message, textOf } from '@penstock/protocol';

import { withText } from './messages.ts';
import { opening, quotation } from './quotation.ts';

export interface AttachedText {
  id: string;
  name: string;
  text: string;
}

const CLOSING = '</attachment>';

/**
 * Adds files' text to the last question. That is done before the inlets, and to the message that
 * every inlet reads, so that a file is no way round them.
 */
export function withAttachments(request: ChatRequest, files: AttachedText[]): ChatRequest {
  if (files.length === 0) return request;
  return withLastQuestion(request, files.map(blockOf).join('\n\n'));
}

/** Whether a file's text is still there as it was added. */
export function hasAttachment({ messages }: ChatRequest, file: AttachedText): boolean {
  const block = blockOf(file);
  return messages.some((message) => textOf(message).includes(block));
}

/** Takes files' text out again, for a plugin that has dealt with them. */
export function withoutAttachments(request: ChatRequest, ids: string[]): ChatRequest {
  const cut = (text: string): string => ids.reduce(withoutBlock, text);
  const messages = request.messages.map((message): Message => {
    const { content } = message;
    if (typeof content === 'string') return { ...message, content: cut(content) };
    if (!content) return message;
    const parts = content.map((part) =>
      typeof part.text === 'string' ? { ...part, text: cut(part.text) } : part,
    );
    return { ...message, content: parts.filter(({ text }) => text !== '') };
  });
  return { ...request, messages };
}

export function withLastQuestion(request: ChatRequest, addition: string): ChatRequest {
  const last = request.messages.findLastIndex(({ role }) => role === 'user');
  const messages =
    last < 0
      ? [...request.messages, { role: 'user', content: addition }]
      : request.messages.with(last, withText(request.messages[last]!, addition, 'after'));
  return { ...request, messages };
}

function blockOf(file: AttachedText): string {
  return quotation('attachment', file);
}

function withoutBlock(text: string, id: string): string {
  const start = text.indexOf(opening('attachment', id));
  const end = start < 0 ? -1 : text.indexOf(CLOSING, start);
  if (end < 0) return text;
  return text.slice(0, start).replace(/\n\n$/, '') + text.slice(end + CLOSING.length);
}
