import { Module } from '@nestjs/common';

import { ChatModule } from '../chat/chat.module.ts';
import { FilesModule } from '../files/index.ts';
import { TurnsModule } from '../turns/turns.module.ts';
import { Cancellation } from './cancellation.ts';
import { McpController } from './mcp.controller.ts';

@Module({
  imports: [ChatModule, TurnsModule, FilesModule],
  controllers: [McpController],
  providers: [Cancellation],
})
export class McpModule {}
