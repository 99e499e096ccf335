import type {
  CallToolResult,
  ContentBlock,
  Implementation,
  Tool,
} from '@modelcontextprotocol/client';
import type { ResultPart, ToolCatalogue } from '@penstock/protocol';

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
