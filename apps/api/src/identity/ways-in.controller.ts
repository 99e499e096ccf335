import { Controller, Get, Inject } from '@nestjs/common';
import { SETTINGS, type Settings } from '@penstock/settings';
import { z } from 'zod';

import { Returns } from '../http/returns.ts';
import { FirstAdministrator } from './first-administrator.ts';
import { Permit } from './permit.ts';

const waysIn = z.object({
  onboarding: z.boolean().describe('Whether there is no administrator yet'),
  features: z.object({ enable_login_form: z.boolean() }),
  oauth: z.object({ providers: z.object({ oidc: z.string().optional() }) }),
});

/** What a sign-in page has to know, in Open WebUI's shape. */
@Controller('api/config')
export class WaysInController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly firstAdministrator: FirstAdministrator,
  ) {}

  @Get()
  @Permit('anyone')
  @Returns(waysIn)
  async describe(): Promise<z.infer<typeof waysIn>> {
    const { PENSTOCK_PASSWORD_SIGN_IN: passwords, PENSTOCK_OIDC_ISSUER: issuer } = this.settings;
    return {
      onboarding: !(await this.firstAdministrator.exists()),
      features: { enable_login_form: passwords === 'on' },
      oauth: { providers: issuer ? { oidc: 'SSO' } : {} },
    };
  }
}
