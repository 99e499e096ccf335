import { Module } from '@nestjs/common';

import { ReviewRuleModule } from '../access/review-rule.module.ts';
import { SealedSettings } from '../configuration/sealed-settings.ts';
import { ServerRegistry } from './server-registry.ts';
import { ToolServersController } from './tool-servers.controller.ts';

@Module({
  imports: [ReviewRuleModule],
  controllers: [ToolServersController],
  providers: [ServerRegistry, SealedSettings],
  exports: [ServerRegistry],
})
export class ToolServersModule {}
