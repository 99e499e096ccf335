import { Module } from '@nestjs/common';

import { Chats } from './chats.ts';

@Module({ providers: [Chats], exports: [Chats] })
export class ChatsModule {}
