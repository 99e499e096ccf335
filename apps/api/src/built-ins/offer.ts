import { type ChatRequest, isObject, type JsonObject } from '@penstock/protocol';
import { usesPromptedTools } from '@penstock/turn';

import { searchablesIn } from '../files/index.ts';
import type { KnowledgeReference, ResolvedModel } from '../models/index.ts';
import type { ToolSource } from '../turns/tools/tool-source.ts';
import { type BuiltInName, builtInName, toolIdOf } from './built-in-policies.ts';
import { BuiltInSource } from './built-in-source.ts';

export const QUERY_TOOL = 'query_knowledge_files';
export const FOR_ATTACHMENTS_ONLY = ['list_knowledge', 'view_file', 'view_note'];

export interface Offer {
  sources: ToolSource[];
  /** Where there are any, the knowledge tools reach nothing else. */
  attached: KnowledgeReference[];
  /** The source that is run before the model, and not offered to it. */
  injected?: ToolSource;
}

/**
 * Adds the built-ins that the request's `features` or attached knowledge ask for, and takes away
 * those that the model's preset rules out. A turn that asks for none costs nothing here.
 */
export async function withBuiltIns(
  chosen: ToolSource[],
  request: ChatRequest,
  model: ResolvedModel,
  plans: { tool(id: string): Promise<ToolSource | undefined> },
): Promise<Offer> {
  const attached = [...(model.meta.knowledge ?? []), ...searchablesIn(request.files ?? [])];
  const sources = [...chosen];
  for (const name of builtInName.options) {
    const isAsked = request.features?.[name] ?? (name === 'knowledge' && attached.length > 0);
    if (!isAsked || chosen.some(({ id }) => id === toolIdOf(name))) continue;
    const found = await plans.tool(toolIdOf(name));
    if (found) sources.push(found);
  }

  const takesTools = !isOff(model.meta.capabilities, 'builtin_tools');
  const offer: Offer = { sources: [], attached };
  for (const source of sources) {
    if (!(source instanceof BuiltInSource)) offer.sources.push(source);
    else if (isRuledOut(source.name, model.meta)) continue;
    else if (source.name !== 'knowledge') offer.sources.push(...(takesTools ? [source] : []));
    else if (takesTools && !usesPromptedTools(request, model.params)) {
      offer.sources.push(
        attached.length > 0 ? source.offering(toolsFor(attached, sources)) : source,
      );
    } else offer.sources.push((offer.injected = source.offering([QUERY_TOOL])));
  }
  return offer;
}

function toolsFor(attached: KnowledgeReference[], sources: ToolSource[]): string[] {
  const hasFiles = attached.some(({ type }) => type !== 'note');
  const hasNotes = attached.some(({ type }) => type === 'note');
  const forFiles = [
    'search_knowledge_files',
    'grep_knowledge_files',
    'view_knowledge_file',
    'view_file',
  ];
  const lacksViewNote = hasNotes && !sources.some(({ id }) => id === toolIdOf('notes'));
  return [
    QUERY_TOOL,
    'list_knowledge',
    ...(hasFiles ? forFiles : []),
    ...(lacksViewNote ? ['view_note'] : []),
  ];
}

function isRuledOut(name: BuiltInName, meta: JsonObject): boolean {
  return isOff(meta.builtinTools, name) || isOff(meta.capabilities, name);
}

function isOff(switches: unknown, name: string): boolean {
  return isObject(switches) && switches[name] === false;
}
