import type { Sent } from '@penstock/api/imports';
import { type JsonObject, parsedJson } from '@penstock/protocol';
import { decodeHTML } from 'entities';

import { datesOf, fieldsOf, listOf, objectIn, type Row, textOf, textsIn } from './rows.ts';

const MAX_TITLE = 1000;
const DETAILS = /<details type="(reasoning|tool_calls)"([^>]*)>([^]*?)<\/details>\n?/g;
const UNDERSTOOD = new Set(['message', 'reasoning', 'function_call', 'function_call_output']);

interface Steps {
  reasoning: string;
  toolUses: JsonObject[];
}

export function chatOf(row: Row, userId: string): Sent<'chat'> {
  const { history, messages: branch, ...fields } = objectIn(row, 'chat');
  const { messages: tree, currentId } = fieldsOf(history);
  const entries = Object.entries(fieldsOf(tree)).map(([id, one]) => [id, messageOf(one)] as const);
  // The list repeats a branch of the tree, unless a client wrote only the list.
  const list = entries.length > 0 ? [] : listOf(branch).map(messageOf);
  const attached = [fields, ...entries.map(([, message]) => message), ...list]
    .flatMap(({ files }) => listOf(files).map(fieldsOf))
    .filter(({ type }) => type === 'file' || type === 'image')
    .map(({ id }) => textOf(id));
  return {
    ...datesOf(row),
    userId,
    document: {
      ...fields,
      title: textOf(row['title']).slice(0, MAX_TITLE),
      history: { currentId: textOf(currentId) || null, messages: Object.fromEntries(entries) },
      messages: list,
    },
    tags: textsIn(row['meta'], 'tags'),
    pinned: Boolean(row['pinned']),
    archived: Boolean(row['archived']),
    fileIds: [...new Set(attached)].filter(Boolean),
  };
}

/** Open WebUI keeps an answer's steps in `output`, or as markup in its text. Here they are fields. */
export function messageOf(given: unknown): JsonObject {
  // `originalContent` is the answer before the outlets, with all that they took out.
  const { output, originalContent: _, ...rest } = fieldsOf(given);
  const message: JsonObject = { ...rest, parentId: rest['parentId'] || null };
  if (message['files']) message['files'] = listOf(message['files']).map(withAddress);
  if (message['role'] !== 'assistant') return message;

  const items = listOf(output).map(fieldsOf);
  const others = items.filter(({ type }) => !UNDERSTOOD.has(textOf(type)));
  const { reasoning, toolUses } =
    items.length > 0 ? stepsIn(items) : stepsInMarkup(textOf(message['content']));
  const written = typeof message['content'] === 'string' && message['content'].replace(DETAILS, '');
  const content = written === false ? message['content'] : written;
  return {
    ...message,
    content: content || partsOf(items, 'message', 'content'),
    ...(reasoning && { reasoning }),
    ...(toolUses.length > 0 && { toolUses }),
    ...(others.length > 0 && { output: others }),
  };
}

/** An upload's `url` is its bare id, or the address of its record. */
function withAddress(entry: unknown): unknown {
  const { id, url } = fieldsOf(entry);
  if (typeof id !== 'string' || ![id, `/api/v1/files/${id}`].includes(textOf(url))) return entry;
  return { ...fieldsOf(entry), url: `/api/v1/files/${encodeURIComponent(id)}/content` };
}

function stepsIn(items: JsonObject[]): Steps {
  const calls = items.filter(({ type }) => type === 'function_call');
  return {
    reasoning: partsOf(items, 'reasoning', 'content') || partsOf(items, 'reasoning', 'summary'),
    toolUses: calls.map(({ call_id: id, name, arguments: given }) => {
      const results = items.filter((item) => item['call_id'] === id);
      const content = partsOf(results, 'function_call_output', 'output');
      return { id, name, arguments: given, content, failed: false };
    }),
  };
}

function partsOf(items: JsonObject[], type: string, field: string): string {
  return items
    .filter((item) => item['type'] === type)
    .flatMap((item) => [item[field]].flat())
    .map((part) => textOf(part) || textOf(fieldsOf(part)['text']))
    .filter(Boolean)
    .join('\n\n');
}

function stepsInMarkup(text: string): Steps {
  const [thoughts, toolUses]: [string[], JsonObject[]] = [[], []];
  for (const [, type, attributes = '', body = ''] of text.matchAll(DETAILS)) {
    const inside = decodeHTML(body.replace(/<summary>[^]*?<\/summary>/, '')).trim();
    const read = (name: string): string => {
      const value = decodeHTML(new RegExp(` ${name}="([^"]*)"`).exec(attributes)?.[1] ?? '');
      return textOf(parsedJson(value)) || value;
    };
    if (type === 'reasoning') thoughts.push(inside.replace(/^> ?/gm, ''));
    else {
      const [id, name, content] = [read('id'), read('name'), read('result') || inside];
      toolUses.push({ id, name, arguments: read('arguments'), content, failed: false });
    }
  }
  return { reasoning: thoughts.join('\n\n'), toolUses };
}
