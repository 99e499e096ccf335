import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '@penstock/settings';

import { Connections } from '../../connections/connections.ts';
import { ProviderLists } from '../../connections/provider-lists.ts';
import { KnowledgeFiles } from '../../knowledge/index.ts';
import { ServerRegistry } from '../../tool-servers/server-registry.ts';
import type { ImportKind, Item } from '../import-forms.ts';
import type { Mover } from '../mover.ts';
import { chatMover } from './chats.ts';
import { groupMover, userMover } from './people.ts';
import { PluginMovers } from './plugins.ts';
import { connectionMover, toolServerMover } from './servers.ts';
import { fileMover, knowledgeMover, memoryMover, modelMover, noteMover } from './workspace.ts';

@Injectable()
export class Movers {
  private readonly byKind: { [Kind in ImportKind]: Mover<Item<Kind>> };

  constructor(
    @Inject(SETTINGS) settings: Settings,
    plugins: PluginMovers,
    connections: Connections,
    lists: ProviderLists,
    toolServers: ServerRegistry,
    knowledgeFiles: KnowledgeFiles,
  ) {
    this.byKind = {
      user: userMover(settings),
      group: groupMover,
      tool: plugins.of('tool'),
      function: plugins.of('function'),
      tool_user_valves: plugins.userValvesOf('tool'),
      function_user_valves: plugins.userValvesOf('function'),
      connection: connectionMover(connections, lists),
      tool_server: toolServerMover(toolServers),
      model: modelMover,
      file: fileMover,
      knowledge: knowledgeMover(knowledgeFiles),
      chat: chatMover(settings),
      memory: memoryMover,
      note: noteMover,
    };
  }

  of(kind: ImportKind): Mover<{ id: string }> {
    return this.byKind[kind];
  }
}
