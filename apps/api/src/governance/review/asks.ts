import { type JsonObject, parsedJson, type Policy } from '@penstock/protocol';
import { z } from 'zod';

import { type PolicyChoices, policyChoices, requestedPolicy } from '../../plugins/policy/policy.ts';

export const asks = z.object({
  /** All that the frontmatter asks for and could be given. */
  asked: policyChoices,
  /** What of that the present policy lacks. */
  new: policyChoices,
  /** As written. An `env` is always here, since its values are an administrator's to set. */
  unusable: z.record(z.string(), z.string()),
});
type Asks = z.infer<typeof asks>;

const LISTS = new Set(['egress', 'grants']);

export function asksOf(manifest: Record<string, string>, present: Policy): Asks {
  const [asked, fresh, unusable]: [JsonObject, JsonObject, Asks['unusable']] = [{}, {}, {}];
  for (const [name, text] of Object.entries(requestedPolicy(manifest))) {
    const field = name as keyof Policy;
    const { data: value } = policyChoices.shape[field].safeParse(valueOf(field, text));
    if (value === undefined || field === 'env') {
      unusable[field] = text;
      continue;
    }
    asked[field] = value;
    const held = [present[field]].flat() as unknown[];
    const lacking = [value].flat().filter((one) => !held.includes(one));
    if (lacking.length > 0) fresh[field] = LISTS.has(field) ? lacking : value;
  }
  return { asked, new: fresh, unusable };
}

/** Lists are added to, so that an approval takes away nothing that was granted before. */
export function withGranted(choices: PolicyChoices, granted: PolicyChoices): PolicyChoices {
  const merged = Object.entries(granted).map(([field, value]) => [
    field,
    LISTS.has(field) ? [choices[field as keyof Policy] ?? [], value].flat() : value,
  ]);
  return policyChoices.parse({ ...choices, ...Object.fromEntries(merged) });
}

function valueOf(field: keyof Policy, text: string): unknown {
  const plain = text.trim().toLowerCase();
  if (!LISTS.has(field)) return field === 'pool' ? plain : (parsedJson(plain) ?? plain);
  // The brackets of a list go, and those of an IPv6 address stay.
  const items = plain.replace(/^\[(.*)\]$/s, '$1').split(/[\s,"']+/);
  return [...new Set(items.filter((item) => item !== '' && item !== '-'))];
}
