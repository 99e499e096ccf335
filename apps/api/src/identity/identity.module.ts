import { Global, Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';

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
import { SignInThrottle } from './sign-in-throttle.ts';
import { IdentityProvider } from './sign-on/identity-provider.ts';
import { OAuthTokens } from './sign-on/oauth-tokens.ts';
import { Provisioning } from './sign-on/provisioning.ts';
import { SignOnController } from './sign-on/sign-on.controller.ts';
import { SignOn } from './sign-on/sign-on.ts';
import { UsersController } from './users.controller.ts';
import { WaysInController } from './ways-in.controller.ts';

@Global()
@Module({
  imports: [UsersModule],
  controllers: [
    AuthsController,
    ApiKeysController,
    WaysInController,
    SignOnController,
    UsersController,
  ],
  providers: [
    Accounts,
    ApiKeys,
    Credentials,
    Delegation,
    FirstAdministrator,
    IdentityProvider,
    OAuthTokens,
    Provisioning,
    Sessions,
    SignInThrottle,
    SignOn,
    Snapshots,
    { provide: APP_GUARD, useClass: PermitGuard },
  ],
  exports: [Credentials, OAuthTokens, Snapshots],
})
export class IdentityModule {}
