import { Module } from '@nestjs/common';

import { UserSettings } from './user-settings.ts';
import { Users } from './users.ts';

@Module({ providers: [Users, UserSettings], exports: [Users, UserSettings] })
export class UsersModule {}
