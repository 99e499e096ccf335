import { Module } from '@nestjs/common';

import { PluginsModule } from '../plugins/index.ts';
import { PlatformEvents } from './platform-events.ts';

@Module({ imports: [PluginsModule], providers: [PlatformEvents], exports: [PlatformEvents] })
export class PlatformEventsModule {}
