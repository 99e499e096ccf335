import { Body, Controller, Get, Post } from '@nestjs/common';
import type { Actor } from '@penstock/audit';

import { CurrentActor } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { type TaskChanges, taskChanges, type TaskConfig, TaskSettings } from './task-settings.ts';

@Controller('api/v1/tasks/config')
@Permit('admin')
export class TasksController {
  constructor(private readonly settings: TaskSettings) {}

  @Get()
  get(): Promise<TaskConfig> {
    return this.settings.get();
  }

  @Post('update')
  update(
    @Body({ schema: taskChanges }) changes: TaskChanges,
    @CurrentActor() actor: Actor,
  ): Promise<TaskConfig> {
    return this.settings.update(changes, actor);
  }
}
