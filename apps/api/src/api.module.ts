import { type DynamicModule, Module } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { Bus } from '@penstock/bus';
import { Database } from '@penstock/db';
import { JobQueue } from '@penstock/job-queue';
import { Vault } from '@penstock/secrets';
import { SETTINGS, type Settings } from '@penstock/settings';

import { ActionsModule } from './actions/actions.module.ts';
import { AuditModule } from './audit/audit.module.ts';
import { ChatModule } from './chat/chat.module.ts';
import { ChatsModule } from './chats/index.ts';
import { ConnectionsModule } from './connections/connections.module.ts';
import { FilesModule } from './files/index.ts';
import { GovernanceModule } from './governance/governance.module.ts';
import { GroupsModule } from './groups/groups.module.ts';
import { HealthModule } from './health/health.module.ts';
import { IdentityModule } from './identity/identity.module.ts';
import { ImportsModule } from './imports/imports.module.ts';
import { KnowledgeModule } from './knowledge/index.ts';
import { Counters } from './limits/counters.ts';
import { McpModule } from './mcp/mcp.module.ts';
import { MemoriesModule } from './memories/index.ts';
import { ModelsModule } from './models/models.module.ts';
import { NotesModule } from './notes/index.ts';
import { PlatformModule } from './platform/platform.module.ts';
import { PluginsModule } from './plugins/plugins.module.ts';
import { UsersModule } from './users/users.module.ts';

export interface Infrastructure {
  settings: Settings;
  database: Database;
  vault: Vault;
  bus: Bus;
  queue: JobQueue;
  audit: AuditLog;
  counters: Counters;
}

@Module({
  imports: [
    HealthModule,
    IdentityModule,
    UsersModule,
    GroupsModule,
    ConnectionsModule,
    ModelsModule,
    PluginsModule,
    ChatModule,
    ChatsModule,
    FilesModule,
    KnowledgeModule,
    MemoriesModule,
    NotesModule,
    ActionsModule,
    McpModule,
    PlatformModule,
    AuditModule,
    GovernanceModule,
    ImportsModule,
  ],
})
export class ApiModule {
  /** Every feature can inject these, and none can tell which topology they come from. */
  static using({
    settings,
    database,
    vault,
    bus,
    queue,
    audit,
    counters,
  }: Infrastructure): DynamicModule {
    const providers = [
      { provide: SETTINGS, useValue: settings },
      { provide: Database, useValue: database },
      { provide: Vault, useValue: vault },
      { provide: Bus, useValue: bus },
      { provide: JobQueue, useValue: queue },
      { provide: AuditLog, useValue: audit },
      { provide: Counters, useValue: counters },
    ];
    return { module: ApiModule, global: true, providers, exports: providers };
  }
}
