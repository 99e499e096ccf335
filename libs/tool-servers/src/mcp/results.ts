import type {
  CallToolResult,
  ContentBlock,
  Implementation,
  JSONRPCMessage,
  Tool,
} from '@modelcontextprotocol/client';
import { isObject, type ResultPart, type ToolCatalogue } from '@penstock/protocol';

import { partOf } from '../content.ts';
import { failure } from '../errand.ts';

export function catalogueOf(server: Implementation | undefined, listed: Tool[]): ToolCatalogue {
  const distinct = [...new Map(listed.map((tool) => [tool.name, tool])).values()];
  const reason = 'It runs only as a task, which is not supported.';
  return {
    title: server?.title ?? server?.name ?? '',
    tools: distinct
      .filter((tool) => !needsTask(tool))
      .map(({ name, title, description, inputSchema: { $schema: _, ...schema }, annotations }) => ({
        name,
        description: description ?? title ?? name,
        // Some providers refuse `$schema`, and others an object without `properties`.
        parameters: { properties: {}, ...schema },
        writes: annotations?.readOnlyHint !== true,
      })),
    problems: distinct.filter(needsTask).map(({ name }) => ({ name, reason })),
  };
}

function needsTask({ execution }: Tool): boolean {
  return execution?.taskSupport === 'required';
}

const BLOCK_TYPES = new Set<unknown>(['text', 'image', 'audio', 'resource', 'resource_link']);

/** The SDK would refuse a whole result for one block of a type that it does not know. */
export function noteUnknownBlocks(message: JSONRPCMessage): void {
  if (!('result' in message) || !Array.isArray(message.result.content)) return;
  message.result.content = message.result.content.map((block: unknown) => {
    if (!isObject(block) || BLOCK_TYPES.has(block.type)) return block;
    const text = `[Content of the type ${JSON.stringify(block.type)}, which cannot be shown]`;
    return { type: 'text', text };
  });
}

/** Throws if the tool says that it failed. */
export function partsOf({ content, structuredContent, isError }: CallToolResult): ResultPart[] {
  const parts = content.map(partOfBlock);
  // A server should repeat its structured result as text, and most do.
  if (structuredContent !== undefined && !content.some(({ type }) => type === 'text')) {
    parts.push({ text: JSON.stringify(structuredContent) });
  }
  if (!isError) return parts;
  const said = parts.flatMap((part) => ('text' in part ? part.text : []));
  throw failure(said.join('\n') || 'The tool failed, and did not say why.');
}

function partOfBlock(block: ContentBlock): ResultPart {
  if (block.type === 'text') return { text: block.text };
  if (block.type === 'image' || block.type === 'audio') {
    return partOf(Buffer.from(block.data, 'base64'), block.mimeType);
  }
  if (block.type === 'resource_link') {
    const { name, uri, description } = block;
    return { text: `[A link to the resource "${name}": ${uri}] ${description ?? ''}`.trim() };
  }
  const { resource } = block;
  if ('text' in resource) return { text: resource.text };
  const name = /[^/:]*$/.exec(resource.uri.slice(-200))![0] || undefined;
  return partOf(Buffer.from(resource.blob, 'base64'), resource.mimeType, name);
}
