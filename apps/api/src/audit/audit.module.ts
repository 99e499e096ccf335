import { Global, Module } from '@nestjs/common';

import { AuditCustody } from './audit-custody.ts';
import { AuditSearch } from './audit-search.ts';
import { AuditStatistics } from './audit-statistics.ts';
import { AuditController } from './audit.controller.ts';
import { Evidence } from './evidence.ts';
import { TimelineController } from './timeline.controller.ts';

@Global()
@Module({
  controllers: [AuditController, TimelineController],
  providers: [AuditCustody, AuditSearch, AuditStatistics, Evidence],
  exports: [Evidence],
})
export class AuditModule {}
