import { Module } from '@nestjs/common';

import { ReviewRuleModule } from '../access/review-rule.module.ts';
import { ToolServersModule } from '../tool-servers/tool-servers.module.ts';
import { WorkerProbe } from '../workers/worker-probe.ts';
import { ActivityIntake } from './activity/activity-intake.ts';
import { ActivityController } from './activity/activity.controller.ts';
import { EgressAdvice } from './activity/egress-advice.ts';
import { PluginLogs } from './activity/plugin-logs.ts';
import { IconsController } from './icons/icons.controller.ts';
import { Icons } from './icons/icons.ts';
import { PluginAccess } from './plugin-access.ts';
import { PluginCatalogue } from './plugin-catalogue.ts';
import { PluginEditor } from './plugin-editor.ts';
import { PluginInspector } from './plugin-inspector.ts';
import { PluginsController } from './plugins.controller.ts';
import { Policies } from './policy/policies.ts';
import { PolicyController } from './policy/policy.controller.ts';
import { Builds } from './requirements/builds.ts';
import { RequirementsController } from './requirements/requirements.controller.ts';
import { Residents } from './residents.ts';
import { ShippedFunctions } from './shipped-functions.ts';
import { Versions } from './source/versions.ts';
import { ValvesController } from './valves/valves.controller.ts';
import { Valves } from './valves/valves.ts';

@Module({
  imports: [ToolServersModule, ReviewRuleModule],
  controllers: [
    PluginsController,
    ValvesController,
    IconsController,
    PolicyController,
    ActivityController,
    RequirementsController,
  ],
  providers: [
    Residents,
    Builds,
    ActivityIntake,
    EgressAdvice,
    PluginLogs,
    PluginAccess,
    PluginCatalogue,
    PluginEditor,
    PluginInspector,
    Policies,
    Valves,
    Versions,
    Icons,
    ShippedFunctions,
    WorkerProbe,
  ],
  exports: [
    PluginAccess,
    PluginEditor,
    PluginLogs,
    ReviewRuleModule,
    PluginCatalogue,
    PluginInspector,
    ShippedFunctions,
    Policies,
    Valves,
  ],
})
export class PluginsModule {}
