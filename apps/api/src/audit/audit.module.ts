import { Global, Module } from '@nestjs/common';

import { AuditCustody } from './audit-custody.ts';
import { AuditSearch } from './audit-search.ts';
import { AuditController } from './audit.controller.ts';
import { Evidence } from './evidence.ts';
import { TimelineController } from './timeline.controller.ts';

@Global()
@Module({
  controllers: [AuditController, TimelineController],
  providers: [AuditCustody, AuditSearch, Evidence],
  exports: [Evidence],
})
export class AuditModule {}
