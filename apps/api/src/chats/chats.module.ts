import { Module } from '@nestjs/common';

import { FilesModule } from '../files/index.ts';
import { TurnsModule } from '../turns/turns.module.ts';
import { Answers } from './answers.ts';
import { ChatFiles } from './chat-files.ts';
import { ChatListsController } from './chat-lists.controller.ts';
import { ChatsController } from './chats.controller.ts';
import { Chats } from './chats.ts';
import { CompletedController } from './completed.controller.ts';

@Module({
  imports: [FilesModule, TurnsModule],
  controllers: [ChatListsController, ChatsController, CompletedController],
  providers: [Chats, ChatFiles, Answers],
  exports: [Chats, ChatFiles, Answers],
})
export class ChatsModule {}
