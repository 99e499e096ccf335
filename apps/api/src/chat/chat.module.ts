import { Module } from '@nestjs/common';

import { BuiltInsModule } from '../built-ins/built-ins.module.ts';
import { BuiltIns } from '../built-ins/built-ins.ts';
import { ChatsModule } from '../chats/index.ts';
import { FilesModule } from '../files/index.ts';
import { ModelsModule } from '../models/index.ts';
import { PipelinesModule } from '../pipelines/pipelines.module.ts';
import { PlatformEventsModule } from '../platform-events/platform-events.module.ts';
import { PluginsModule } from '../plugins/index.ts';
import { ServerProvider } from '../server-tools/server-provider.ts';
import { ServerToolsModule } from '../server-tools/server-tools.module.ts';
import { TasksModule } from '../tasks/tasks.module.ts';
import { Planner } from '../turns/planning/planner.ts';
import { Capabilities } from '../turns/running/capabilities.ts';
import { StepTelemetry } from '../turns/running/telemetry.ts';
import { TurnServices } from '../turns/running/turn.ts';
import { TOOL_PROVIDERS, type ToolProvider } from '../turns/tools/tool-source.ts';
import { TurnsModule } from '../turns/turns.module.ts';
import { ChatController } from './chat.controller.ts';
import { Conductor } from './conductor.ts';
import { SavingParts } from './saving/saving-parts.ts';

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
    ServerToolsModule,
    TurnsModule,
  ],
  controllers: [ChatController],
  providers: [
    Capabilities,
    Conductor,
    Planner,
    StepTelemetry,
    TurnServices,
    SavingParts,
    {
      provide: TOOL_PROVIDERS,
      inject: [BuiltIns, ServerProvider],
      useFactory: (...all: ToolProvider[]) => all,
    },
  ],
  exports: [Capabilities, Conductor, TurnServices, SavingParts],
})
export class ChatModule {}
