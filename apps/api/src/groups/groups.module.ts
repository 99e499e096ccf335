import { Module } from '@nestjs/common';

import { GroupsController } from './groups.controller.ts';
import { Groups } from './groups.ts';

@Module({ controllers: [GroupsController], providers: [Groups] })
export class GroupsModule {}
