import { Module } from '@nestjs/common';

import { ChatsModule } from '../chats/index.ts';
import { FilesModule } from '../files/index.ts';
import { ResultFiles } from './calling/result-files.ts';
import { ServerProvider } from './calling/server-provider.ts';
import { AuthorizationServers } from './oauth/authorization-servers.ts';
import { ServerSignInController } from './oauth/server-sign-in.controller.ts';
import { ServerSignIn } from './oauth/server-sign-in.ts';
import { ServerTokens } from './oauth/server-tokens.ts';
import { ServerRegistryModule } from './registry/server-registry.module.ts';

@Module({
  imports: [ServerRegistryModule, ChatsModule, FilesModule],
  controllers: [ServerSignInController],
  providers: [AuthorizationServers, ResultFiles, ServerProvider, ServerSignIn, ServerTokens],
  exports: [ServerProvider],
})
export class ToolServersModule {}
