import { Module } from '@nestjs/common';

import { AuditSearch } from './audit-search.ts';
import { AuditController } from './audit.controller.ts';

@Module({ controllers: [AuditController], providers: [AuditSearch] })
export class AuditModule {}
