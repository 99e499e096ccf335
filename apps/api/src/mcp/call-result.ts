import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import type { PluginEvent } from '@penstock/protocol';
import { z } from 'zod';

import type { Content } from './made-contents.ts';

const BASE64_URL = /^data:([\w.+-]+\/[\w.+-]+)(?:;[^;,]*)*?;base64,/;

/** The events that mean something in MCP. */
const understood = z.discriminatedUnion('type', [
  z.object({ type: z.literal('status'), data: z.object({ description: z.string() }) }),
  z.object({ type: z.literal('tool:result'), data: z.object({ failed: z.boolean() }) }),
  z.object({
    type: z.enum(['files', 'chat:message:files']),
    data: z.object({ files: z.array(z.object({ url: z.string(), name: z.string().nullish() })) }),
  }),
]);

/** Turns a call's events and its text into progress and an MCP result. */
export class CallResult {
  readonly takesEvents = false;
  /** Each file's name, by its URL. */
  private readonly files = new Map<string, string>();
  private failed = false;

  constructor(
    private readonly origin: string,
    private readonly onStatus: (message: string) => Promise<void>,
  ) {}

  async event(given: PluginEvent): Promise<void> {
    const event = understood.safeParse(given).data;
    if (!event) return;
    if (event.type === 'status') return this.onStatus(event.data.description);
    if (event.type === 'tool:result') this.failed = event.data.failed;
    else for (const { url, name } of event.data.files) this.files.set(url, name ?? 'file');
  }

  with(text: string, made: Map<unknown, Content>): CallToolResult {
    const attachments = [...this.files].flatMap(([url, name]): ContentBlock[] => {
      const content = made.get(url) ?? contentIn(url);
      if (content) return [embedded(content, name)];
      const uri = URL.parse(url, this.origin)?.href;
      return uri ? [{ type: 'resource_link', uri, name }] : [];
    });
    return { content: [{ type: 'text', text }, ...attachments], isError: this.failed };
  }
}

function contentIn(url: string): Content | undefined {
  const [prefix, mimeType] = BASE64_URL.exec(url) ?? [];
  return prefix && mimeType ? { mimeType, data: url.slice(prefix.length) } : undefined;
}

function embedded({ mimeType, data }: Content, name: string): ContentBlock {
  const [type] = mimeType.split('/');
  if (type === 'image' || type === 'audio') return { type, mimeType, data };
  const uri = `attachment:${encodeURIComponent(name)}`;
  return { type: 'resource', resource: { uri, mimeType, blob: data } };
}
