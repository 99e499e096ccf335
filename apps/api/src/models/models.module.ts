import { Module } from '@nestjs/common';

import { ConnectionsModule } from '../connections/connections.module.ts';
import { PluginsModule } from '../plugins/index.ts';
import { ModelDirectory } from './model-directory.ts';
import { ModelSources } from './model-sources.ts';
import { ModelsController } from './models.controller.ts';
import { PresetsController } from './presets.controller.ts';
import { Presets } from './presets.ts';

@Module({
  imports: [ConnectionsModule, PluginsModule],
  controllers: [ModelsController, PresetsController],
  providers: [ModelDirectory, ModelSources, Presets],
  exports: [ModelDirectory],
})
export class ModelsModule {}
