import { Module } from '@nestjs/common';

import { BuiltInsModule } from '../built-ins/built-ins.module.ts';
import { ChatsModule } from '../chats/index.ts';
import { FilesModule } from '../files/index.ts';
import { ModelsModule } from '../models/index.ts';
import { PipelinesModule } from '../pipelines/pipelines.module.ts';
import { PlatformEventsModule } from '../platform-events/platform-events.module.ts';
import { Capabilities } from '../platform/capabilities.ts';
import { PluginsModule } from '../plugins/index.ts';
import { TasksModule } from '../tasks/tasks.module.ts';
import { ToolServersModule } from '../tool-servers/tool-servers.module.ts';
import { ChatController } from './chat.controller.ts';
import { Conductor } from './conductor.ts';
import { Planner } from './planning/planner.ts';
import { StepTelemetry } from './running/telemetry.ts';
import { TurnServices } from './running/turn.ts';
import { SavingParts } from './saving/saving-parts.ts';
import { TurnsModule } from './turns.module.ts';

@Module({
  imports: [
    ModelsModule,
    PipelinesModule,
    PluginsModule,
    ChatsModule,
    FilesModule,
    BuiltInsModule,
    TasksModule,
    PlatformEventsModule,
    ToolServersModule,
    TurnsModule,
  ],
  controllers: [ChatController],
  providers: [Capabilities, Conductor, Planner, StepTelemetry, TurnServices, SavingParts],
  exports: [Capabilities, Conductor, TurnServices, SavingParts],
})
export class ChatModule {}
