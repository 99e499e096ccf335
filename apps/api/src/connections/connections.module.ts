import { Module } from '@nestjs/common';

import { SealedSettings } from '../configuration/sealed-settings.ts';
import { ConnectionsController } from './connections.controller.ts';
import { Connections } from './connections.ts';
import { ListCache } from './list-cache.ts';
import { PipelinesRecords } from './pipelines-records.ts';
import { ProviderLists } from './provider-lists.ts';

const shared = [Connections, ListCache, PipelinesRecords, ProviderLists];

@Module({
  controllers: [ConnectionsController],
  providers: [...shared, SealedSettings],
  exports: shared,
})
export class ConnectionsModule {}
