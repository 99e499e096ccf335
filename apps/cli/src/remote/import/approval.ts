import type { Proposal } from '@penstock/api/imports';

import { Refusal, type Server } from '../server.ts';
import type { Report } from './report.ts';

/** Adds what was proposed to each chosen plugin's policy. Nothing granted earlier is taken away. */
export async function approve(
  server: Server,
  report: Report,
  chosen: true | string[],
  dryRun = false,
): Promise<void> {
  for (const id of chosen === true ? [] : chosen) {
    if (report.proposals.some((one) => one.id === id)) continue;
    report.add('proposal', id, { outcome: 'failed', notes: ['Nothing is proposed for it.'] });
  }
  for (const proposed of dryRun ? [] : report.proposals) {
    const { kind, id, policy } = proposed;
    if (chosen !== true && !chosen.includes(id)) continue;
    const path = `/api/v1/${kind}s/id/${encodeURIComponent(id)}/policy`;
    try {
      const { egress = [], grants = [] } = await server.get<Proposal>(path);
      await server.post(path, {
        egress: policy.egress && [...egress, ...policy.egress],
        grants: policy.grants && [...grants, ...policy.grants],
        outlet: policy.outlet,
      });
      proposed.approved = true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      report.add('proposal', id, { outcome: 'failed', notes: [error.message] });
    }
  }
}
