import { Module } from '@nestjs/common';

import { ModelsModule } from '../models/index.ts';
import { PluginsModule } from '../plugins/index.ts';
import { ChatController } from './chat.controller.ts';
import { Conductor } from './conductor.ts';
import { Planner } from './planning/planner.ts';
import { TurnRegistry } from './turn-registry.ts';

@Module({
  imports: [ModelsModule, PluginsModule],
  controllers: [ChatController],
  providers: [Conductor, Planner, TurnRegistry],
})
export class ChatModule {}
