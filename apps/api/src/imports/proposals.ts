import { withoutDocumentation } from '@penstock/plugin-source';
import type { Policy } from '@penstock/protocol';

import { asksOf } from '../governance/review/asks.ts';
import { type Configured, proposedGrants } from '../plugins/policy/proposals.ts';
import type { Proposal } from './import-forms.ts';

/** What gives away that a source will be refused something without the grant. */
const SIGNS: Record<Policy['grants'][number], RegExp> = {
  oauth_token: /\b__oauth_token__\b/,
  browser_script: /["']type["']\s*:\s*["']execute["']/,
  user_data:
    /\bopen_webui\.(models|routers)\.(memories|notes|knowledge|retrieval)\b|\b(Chats|Files)\.get_\w+s(t)?_by_user_id/,
  all_users_data:
    /\b(get_users|get_user_by_email|get_all_groups|get_chats|get_files|get_knowledge_bases)\(|\bopen_webui\.internal\.db\b/,
};

/** An outlet that may take something out of an answer has to hold it. */
const REMOVES = /\.(subn?|replace|translate)\(|\braise\b|redact|mask|censor|saniti[sz]e|moderat/i;

/** What a plugin seems to need, to do here what it did unconfined. Proposing grants nothing. */
export function proposalFor(
  plugin: Configured,
  source: string,
  holdsByDefault: boolean,
): Proposal | undefined {
  const code = withoutDocumentation(source);
  const asked = asksOf(plugin.manifest, plugin.policy).new.grants ?? [];
  const grants = (Object.keys(SIGNS) as Policy['grants']).filter(
    (grant) =>
      asked.includes(grant) || (SIGNS[grant].test(code) && !plugin.policy.grants.includes(grant)),
  );
  const egress = proposedGrants(plugin, source);
  const proposal: Proposal = {
    ...(egress.length > 0 && { egress }),
    ...(grants.length > 0 && { grants }),
    ...(holdsByDefault && !REMOVES.test(code) && { outlet: 'after' }),
  };
  return Object.keys(proposal).length > 0 ? proposal : undefined;
}
