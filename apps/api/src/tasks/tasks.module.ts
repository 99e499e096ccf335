import { Module } from '@nestjs/common';

import { TaskSettings } from './task-settings.ts';
import { TasksController } from './tasks.controller.ts';

@Module({ controllers: [TasksController], providers: [TaskSettings], exports: [TaskSettings] })
export class TasksModule {}
