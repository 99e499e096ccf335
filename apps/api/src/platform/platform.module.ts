import { Module } from '@nestjs/common';

import { ChatModule } from '../chat/chat.module.ts';
import { ChatsModule } from '../chats/index.ts';
import { FilesModule } from '../files/index.ts';
import { ModelsModule } from '../models/index.ts';
import { PluginsModule } from '../plugins/index.ts';
import { PlatformServer } from './platform-server.ts';
import { Platform } from './platform.ts';

@Module({
  imports: [ChatModule, ChatsModule, FilesModule, ModelsModule, PluginsModule],
  providers: [Platform, PlatformServer],
})
export class PlatformModule {}
