import { Module } from '@nestjs/common';

import { ChatsModule } from '../chats/index.ts';
import { FilesModule } from '../files/index.ts';
import { ToolServersModule } from '../tool-servers/tool-servers.module.ts';
import { AuthorizationServers } from './oauth/authorization-servers.ts';
import { ServerSignInController } from './oauth/server-sign-in.controller.ts';
import { ServerSignIn } from './oauth/server-sign-in.ts';
import { ServerTokens } from './oauth/server-tokens.ts';
import { ResultFiles } from './result-files.ts';
import { ServerProvider } from './server-provider.ts';

@Module({
  imports: [ToolServersModule, ChatsModule, FilesModule],
  controllers: [ServerSignInController],
  providers: [AuthorizationServers, ResultFiles, ServerProvider, ServerSignIn, ServerTokens],
  exports: [ServerProvider],
})
export class ServerToolsModule {}
