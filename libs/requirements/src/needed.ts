import type { Language } from '@penstock/protocol';

import type { BaseSet } from './base-set.ts';
import { declaredRequirements } from './declared.ts';
import { declaredPackages } from './npm.ts';
import { formatRequirement } from './requirement.ts';

/** What to build for the frontmatter's `requirements`, in order. Nothing, if the base set will do. */
export function neededRequirements(
  language: Language,
  field: string | undefined,
  base: BaseSet,
): string[] {
  const needed = language === 'python' ? beyond(base, field) : declaredPackages(field);
  return [...new Set(needed)].toSorted();
}

function beyond(base: BaseSet, field: string | undefined): string[] {
  const declared = declaredRequirements(field);
  return declared.every((one) => base.meets(one)) ? [] : declared.map(formatRequirement);
}
