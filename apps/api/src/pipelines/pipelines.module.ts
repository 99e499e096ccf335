import { Module } from '@nestjs/common';

import { ReviewRuleModule } from '../access/review-rule.module.ts';
import { ConnectionsModule } from '../connections/connections.module.ts';
import { PipelineValves } from './pipeline-valves.ts';
import { PipelinesAdministration } from './pipelines-administration.ts';
import { PipelinesController } from './pipelines.controller.ts';
import { RemoteFilters } from './remote-filters.ts';

@Module({
  imports: [ConnectionsModule, ReviewRuleModule],
  controllers: [PipelinesController],
  providers: [PipelinesAdministration, PipelineValves, RemoteFilters],
  exports: [RemoteFilters],
})
export class PipelinesModule {}
