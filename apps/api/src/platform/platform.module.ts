import { Module } from '@nestjs/common';

import { ChatModule } from '../chat/chat.module.ts';
import { ChatsModule } from '../chats/index.ts';
import { FilesModule } from '../files/index.ts';
import { KnowledgeModule } from '../knowledge/index.ts';
import { MemoriesModule } from '../memories/index.ts';
import { ModelsModule } from '../models/index.ts';
import { NotesModule } from '../notes/index.ts';
import { PluginsModule } from '../plugins/index.ts';
import { PlatformServer } from './platform-server.ts';
import { Platform } from './platform.ts';

@Module({
  imports: [
    ChatModule,
    ChatsModule,
    FilesModule,
    KnowledgeModule,
    MemoriesModule,
    ModelsModule,
    NotesModule,
    PluginsModule,
  ],
  providers: [Platform, PlatformServer],
})
export class PlatformModule {}
