import { Controller, Get, Query } from '@nestjs/common';

import { Permit } from '../identity/permit.ts';
import { type AuditPage, type AuditQuery, auditQuery, AuditSearch } from './audit-search.ts';

@Controller('api/v1/audit')
@Permit('admin')
export class AuditController {
  constructor(private readonly search: AuditSearch) {}

  @Get()
  list(@Query({ schema: auditQuery }) query: AuditQuery): Promise<AuditPage> {
    return this.search.page(query);
  }
}
