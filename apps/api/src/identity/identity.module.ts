import { Global, Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';

import { Snapshots } from '../snapshots/snapshots.ts';
import { UsersModule } from '../users/users.module.ts';
import { ApiKeysController } from './api-keys.controller.ts';
import { ApiKeys } from './api-keys.ts';
import { AuthsController } from './auths.controller.ts';
import { Credentials } from './credentials.ts';
import { FirstAdministrator } from './first-administrator.ts';
import { PermitGuard } from './permit.ts';
import { Sessions } from './sessions.ts';
import { SetupController } from './setup.controller.ts';
import { SignInThrottle } from './sign-in-throttle.ts';

@Global()
@Module({
  imports: [UsersModule],
  controllers: [AuthsController, ApiKeysController, SetupController],
  providers: [
    ApiKeys,
    Credentials,
    FirstAdministrator,
    Sessions,
    SignInThrottle,
    Snapshots,
    { provide: APP_GUARD, useClass: PermitGuard },
  ],
  exports: [Credentials, Snapshots],
})
export class IdentityModule {}
