import { Module } from '@nestjs/common';

import { ServerRegistry } from './server-registry.ts';
import { ToolServersController } from './tool-servers.controller.ts';

@Module({
  controllers: [ToolServersController],
  providers: [ServerRegistry],
  exports: [ServerRegistry],
})
export class ServerRegistryModule {}
