import { Module } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { Database } from '@penstock/db';
import { Inventory, InventoryReviews } from '@penstock/inventory';
import { Vault } from '@penstock/secrets';

import { ActionsModule } from '../actions/actions.module.ts';
import { ChatModule } from '../chat/chat.module.ts';
import { PluginsModule } from '../plugins/index.ts';
import { TurnsModule } from '../turns/turns.module.ts';
import { CustodyController } from './custody.controller.ts';
import { Custody } from './custody.ts';
import { GovernanceController } from './governance.controller.ts';
import { Approvals } from './review/approvals.ts';
import { CheckController } from './review/check.controller.ts';
import { History } from './review/history.ts';
import { Trials } from './review/trials.ts';
import { VersionsController } from './review/versions.controller.ts';
import { RevocationWatch } from './revocation-watch.ts';

@Module({
  imports: [PluginsModule, ChatModule, TurnsModule, ActionsModule],
  controllers: [CheckController, GovernanceController, VersionsController, CustodyController],
  providers: [
    Approvals,
    Custody,
    History,
    RevocationWatch,
    Trials,
    {
      provide: Inventory,
      inject: [Database, Vault],
      useFactory: (database: Database, vault: Vault) => new Inventory(database, vault),
    },
    {
      provide: InventoryReviews,
      inject: [Database, AuditLog, Inventory],
      useFactory: (database: Database, audit: AuditLog, inventory: Inventory) =>
        new InventoryReviews(database, audit, inventory),
    },
  ],
  exports: [Custody],
})
export class GovernanceModule {}
