import { Injectable } from '@nestjs/common';
import { Database, type Statement } from '@penstock/db';
import { z } from 'zod';

import type { InstalledPlugin } from '../installed-plugin.ts';
import { PluginCatalogue } from '../plugin-catalogue.ts';
import { proposedGrants } from '../policy/proposals.ts';

interface Denial {
  grant: string;
  count: number;
  last_time: Date;
}

export const egressOverview = z.object({
  granted: z.array(z.string()),
  proposed: z.array(z.string()),
  denied: z.array(z.object({ grant: z.string(), count: z.int(), last_time: z.string() })),
});
export type EgressOverview = z.infer<typeof egressOverview>;

const LATEST_DENIALS: Statement = {
  name: 'latest-denials',
  text: `SELECT detail->>'grant' AS grant, sum((detail->>'count')::int)::int AS count, max(time) AS last_time
    FROM (SELECT time, detail FROM audit_log
      WHERE plugin_id = $1 AND action = 'sandbox.connect' AND outcome = 'denied'
        AND detail->>'kind' = $2 AND time >= $3
      ORDER BY id DESC LIMIT 1000) latest
    WHERE detail->>'grant' <> '' GROUP BY 1 ORDER BY 3 DESC LIMIT 100`,
};

/** What an administrator might add to a plugin's egress. */
@Injectable()
export class EgressAdvice {
  constructor(
    private readonly database: Database,
    private readonly catalogue: PluginCatalogue,
  ) {}

  async overview(plugin: InstalledPlugin): Promise<EgressOverview> {
    const { id, kind, createdAt, policy } = plugin;
    const [source, denials] = await Promise.all([
      this.catalogue.source(plugin),
      this.database.query<Denial>(LATEST_DENIALS, [id, kind, createdAt]),
    ]);
    return {
      granted: policy.egress,
      proposed: proposedGrants(plugin, source),
      denied: denials
        .filter(({ grant }) => !policy.egress.includes(grant))
        .map((denial) => ({ ...denial, last_time: denial.last_time.toISOString() })),
    };
  }
}
