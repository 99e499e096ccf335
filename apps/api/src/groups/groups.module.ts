import { Module } from '@nestjs/common';

import { GroupsController } from './groups.controller.ts';
import { Groups } from './groups.ts';
import { PrincipalsController } from './principals.controller.ts';

@Module({ controllers: [GroupsController, PrincipalsController], providers: [Groups] })
export class GroupsModule {}
