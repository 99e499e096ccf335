import { Module } from '@nestjs/common';

import { ConnectionsModule } from '../connections/connections.module.ts';
import { GovernanceModule } from '../governance/governance.module.ts';
import { KnowledgeModule } from '../knowledge/index.ts';
import { PluginsModule } from '../plugins/index.ts';
import { ToolServersModule } from '../tool-servers/tool-servers.module.ts';
import { ImportsController } from './imports.controller.ts';
import { Imports } from './imports.ts';
import { Movers } from './movers/movers.ts';
import { PluginMovers } from './movers/plugins.ts';

@Module({
  imports: [ConnectionsModule, GovernanceModule, KnowledgeModule, PluginsModule, ToolServersModule],
  controllers: [ImportsController],
  providers: [Imports, Movers, PluginMovers],
})
export class ImportsModule {}
