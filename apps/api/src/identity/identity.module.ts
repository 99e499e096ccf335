import { Global, Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';

import { TurnLimits } from '../limits/turn-limits.ts';
import { Snapshots } from '../snapshots/snapshots.ts';
import { UsersModule } from '../users/users.module.ts';
import { Accounts } from './accounts.ts';
import { AuthsController } from './auths.controller.ts';
import { Credentials } from './credentials.ts';
import { FirstAdministrator } from './first-administrator.ts';
import { ApiKeysController } from './keys/api-keys.controller.ts';
import { ApiKeys } from './keys/api-keys.ts';
import { Delegation } from './keys/delegation.ts';
import { PermitGuard } from './permit.ts';
import { Sessions } from './sessions.ts';
import { SetupController } from './setup.controller.ts';
import { SignInThrottle } from './sign-in-throttle.ts';

@Global()
@Module({
  imports: [UsersModule],
  controllers: [AuthsController, ApiKeysController, SetupController],
  providers: [
    Accounts,
    ApiKeys,
    Credentials,
    Delegation,
    FirstAdministrator,
    Sessions,
    SignInThrottle,
    Snapshots,
    TurnLimits,
    { provide: APP_GUARD, useClass: PermitGuard },
  ],
  exports: [Credentials, Snapshots, TurnLimits],
})
export class IdentityModule {}
