import { Module } from '@nestjs/common';

import { ChatModule } from '../chat/chat.module.ts';
import { TurnsModule } from '../turns/turns.module.ts';
import { ActionsController } from './actions.controller.ts';
import { Actions } from './actions.ts';

@Module({
  imports: [ChatModule, TurnsModule],
  controllers: [ActionsController],
  providers: [Actions],
  exports: [Actions],
})
export class ActionsModule {}
