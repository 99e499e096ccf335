import { Module } from '@nestjs/common';

import { ConnectionsController } from './connections.controller.ts';
import { Connections } from './connections.ts';

@Module({ controllers: [ConnectionsController], providers: [Connections], exports: [Connections] })
export class ConnectionsModule {}
