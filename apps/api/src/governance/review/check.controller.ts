import { Body, Controller, Inject, Post } from '@nestjs/common';
import { admitSource, type Finding, review } from '@penstock/plugin-source';
import { SETTINGS, type Settings } from '@penstock/settings';
import { z } from 'zod';

import { Returns } from '../../http/returns.ts';
import { Permit } from '../../identity/permit.ts';
import { PLUGIN_ROOTS } from '../../plugins/plugin-routes.ts';
import { findings } from './review-views.ts';

const draftForm = z.object({ content: z.string() });

/** What a reviewer would be told of a draft. It runs and stores nothing. */
@Controller(PLUGIN_ROOTS.map((root) => `${root}/check`))
export class CheckController {
  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  @Post()
  @Permit('author')
  @Returns(z.object({ findings }))
  async check(
    @Body({ schema: draftForm }) { content }: z.infer<typeof draftForm>,
  ): Promise<{ findings: Finding[] }> {
    admitSource(content, this.settings);
    return { findings: await review(content) };
  }
}
