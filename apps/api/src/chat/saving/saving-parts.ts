import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '@penstock/settings';

import { Answers } from '../../chats/answers.ts';
import { ChatFiles, Chats } from '../../chats/index.ts';
import type { RecordingParts } from '../../chats/recording.ts';
import { Uploads } from '../../files/index.ts';
import { PlatformEvents } from '../../platform-events/platform-events.ts';

@Injectable()
export class SavingParts implements RecordingParts {
  constructor(
    readonly chats: Chats,
    readonly chatFiles: ChatFiles,
    readonly answers: Answers,
    readonly uploads: Uploads,
    readonly events: PlatformEvents,
    @Inject(SETTINGS) readonly settings: Settings,
  ) {}
}
