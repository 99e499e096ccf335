import { Module } from '@nestjs/common';

import { PrincipalsController } from './principals.controller.ts';
import { UserSettings } from './user-settings.ts';
import { UsersController } from './users.controller.ts';
import { Users } from './users.ts';

@Module({
  controllers: [UsersController, PrincipalsController],
  providers: [Users, UserSettings],
  exports: [Users],
})
export class UsersModule {}
