import { Global, Module } from '@nestjs/common';

import { AuditCustody } from './audit-custody.ts';
import { AuditSearch } from './audit-search.ts';
import { AuditController } from './audit.controller.ts';
import { Evidence } from './evidence.ts';

@Global()
@Module({
  controllers: [AuditController],
  providers: [AuditCustody, AuditSearch, Evidence],
  exports: [Evidence],
})
export class AuditModule {}
