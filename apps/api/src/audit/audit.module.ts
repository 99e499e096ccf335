import { Module } from '@nestjs/common';

import { AuditCustody } from './audit-custody.ts';
import { AuditSearch } from './audit-search.ts';
import { AuditController } from './audit.controller.ts';

@Module({ controllers: [AuditController], providers: [AuditCustody, AuditSearch] })
export class AuditModule {}
