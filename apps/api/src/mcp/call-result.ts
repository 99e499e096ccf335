import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import type { PluginEvent } from '@penstock/protocol';
import { z } from 'zod';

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
  private readonly attachments: ContentBlock[] = [];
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
    else for (const { url, name } of event.data.files) this.attach(url, name ?? 'file');
  }

  with(text: string): CallToolResult {
    return { content: [{ type: 'text', text }, ...this.attachments], isError: this.failed };
  }

  private attach(url: string, name: string): void {
    const [prefix, mimeType] = BASE64_URL.exec(url) ?? [];
    if (prefix && mimeType) {
      this.attachments.push(embedded(mimeType, url.slice(prefix.length), name));
      return;
    }
    const uri = URL.parse(url, this.origin)?.href;
    if (uri) this.attachments.push({ type: 'resource_link', uri, name });
  }
}

function embedded(mimeType: string, data: string, name: string): ContentBlock {
  const [type] = mimeType.split('/');
  if (type === 'image' || type === 'audio') return { type, mimeType, data };
  const uri = `attachment:${encodeURIComponent(name)}`;
  return { type: 'resource', resource: { uri, mimeType, blob: data } };
}
