import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '@penstock/settings';

import { ChatFiles } from '../chats/chat-files.ts';
import { Files, Uploads } from '../files/index.ts';
import type { Requester } from '../identity/caller.ts';
import { KnowledgeBases, KnowledgeFiles, Retrieval } from '../knowledge/index.ts';
import { Memories } from '../memories/index.ts';
import { Notes } from '../notes/index.ts';
import type { ToolProvider, Viewer } from '../turns/tools/tool-source.ts';
import {
  type BuiltInName,
  builtInNamed,
  BuiltInPolicies,
  type BuiltInPolicy,
  isOpenTo,
} from './built-in-policies.ts';
import { BuiltInSource } from './built-in-source.ts';
import type { BuiltInTool } from './built-in-tool.ts';
import { interpreterTool } from './interpreter-tool.ts';
import { listingTools } from './knowledge/listing-tools.ts';
import { queryTool } from './knowledge/query-tool.ts';
import { readingTools } from './knowledge/reading-tools.ts';
import { memoryTools } from './memory-tools.ts';
import { noteTools } from './note-tools.ts';
import { FOR_ATTACHMENTS_ONLY } from './offer.ts';

/** The tools that come with Penstock. */
@Injectable()
export class BuiltIns implements ToolProvider {
  private readonly tools: Record<BuiltInName, BuiltInTool[]>;

  constructor(
    private readonly policies: BuiltInPolicies,
    bases: KnowledgeBases,
    entries: KnowledgeFiles,
    retrieval: Retrieval,
    memories: Memories,
    notes: Notes,
    files: Files,
    uploads: Uploads,
    chatFiles: ChatFiles,
    @Inject(SETTINGS) settings: Settings,
  ) {
    const library = { bases, entries, retrieval, notes, files };
    this.tools = {
      knowledge: [queryTool(library), ...listingTools(library), ...readingTools(library)],
      memory: memoryTools(memories),
      notes: noteTools(notes),
      code_interpreter: [interpreterTool({ files, uploads, chatFiles, settings })],
    };
  }

  async find(id: string, viewer: Viewer): Promise<BuiltInSource | undefined> {
    const name = builtInNamed(id);
    if (!name) return undefined;
    const policy = await viewer.snapshot.read(id, () => this.policies.get(name));
    return isOpenTo(viewer.caller, policy) ? this.source(name, policy, viewer) : undefined;
  }

  /** Nobody is given these without asking for them. */
  async ids(): Promise<string[]> {
    return [];
  }

  source(name: BuiltInName, policy: BuiltInPolicy, { caller, actor }: Requester): BuiltInSource {
    const isOffered = (tool: string): boolean =>
      name !== 'knowledge' || !FOR_ATTACHMENTS_ONLY.includes(tool);
    return new BuiltInSource(name, this.tools[name], policy, { caller, actor }, isOffered);
  }
}
