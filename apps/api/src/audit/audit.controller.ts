import { Body, Controller, Get, Post, Query, StreamableFile } from '@nestjs/common';
import { type Actor, AuditLog, type ExportStatus, type Verdict } from '@penstock/audit';
import { z } from 'zod';

import { Returns } from '../http/returns.ts';
import { CurrentActor } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { AuditCustody } from './audit-custody.ts';
import { formats } from './audit-files.ts';
import {
  auditFilter,
  type AuditPage,
  type AuditQuery,
  auditQuery,
  AuditSearch,
  instant,
} from './audit-search.ts';
import {
  AuditStatistics,
  type Statistics,
  statistics,
  type StatisticsQuery,
  statisticsQuery,
} from './audit-statistics.ts';
import { auditPageView, exportStatusView, verdictView } from './audit-views.ts';

const exportQuery = auditFilter.extend({ format: z.enum(['jsonl', 'csv']).default('jsonl') });
const replayForm = z.object({ since: instant });
const replayView = z.object({ from_sequence: z.int().nullable() });

@Controller('api/v1/audit')
@Permit('auditor')
export class AuditController {
  constructor(
    private readonly search: AuditSearch,
    private readonly figures: AuditStatistics,
    private readonly custody: AuditCustody,
    private readonly audit: AuditLog,
  ) {}

  @Get()
  @Returns(auditPageView)
  list(@Query({ schema: auditQuery }) query: AuditQuery): Promise<AuditPage> {
    return this.search.page(query);
  }

  @Get('export')
  async export(
    @Query({ schema: exportQuery }) query: z.infer<typeof exportQuery>,
    @CurrentActor() actor: Actor,
  ): Promise<StreamableFile> {
    await this.audit.record({ action: 'audit.export', actor, detail: query }, 'success');
    const { format, ...filter } = query;
    const { type, write } = formats[format];
    const disposition = `attachment; filename="audit.${format}"`;
    return new StreamableFile(write(this.search.all(filter)), { type, disposition });
  }

  @Get('statistics')
  @Returns(statistics)
  statistics(@Query({ schema: statisticsQuery }) query: StatisticsQuery): Promise<Statistics> {
    return this.figures.of(query);
  }

  @Get('status')
  @Returns(exportStatusView)
  status(): Promise<ExportStatus> {
    return this.custody.status();
  }

  @Get('verify')
  @Returns(verdictView)
  verify(@CurrentActor() actor: Actor): Promise<Verdict> {
    return this.custody.verify(actor);
  }

  @Post('replay')
  @Permit('admin')
  @Returns(replayView)
  async replay(
    @Body({ schema: replayForm }) { since }: z.infer<typeof replayForm>,
    @CurrentActor() actor: Actor,
  ): Promise<z.infer<typeof replayView>> {
    return { from_sequence: await this.custody.replay(since, actor) };
  }
}
