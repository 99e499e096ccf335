import type { Language } from '@penstock/protocol';

import type { BaseSet } from './base-set.ts';
import { declaredRequirements } from './declared.ts';
import { impliedRequirements } from './implied.ts';
import { declaredPackages } from './npm.ts';
import { formatRequirement } from './requirement.ts';

/** What to build for the frontmatter's `requirements`, in order. Nothing, if the base set will do. */
export function neededRequirements(
  language: Language,
  field: string | undefined,
  base: BaseSet,
  source = '',
): string[] {
  const needed = language === 'python' ? beyond(base, field, source) : declaredPackages(field);
  return [...new Set(needed)].toSorted();
}

function beyond(base: BaseSet, field: string | undefined, source: string): string[] {
  const declared = declaredRequirements(field);
  const implied = impliedRequirements(source).filter(
    (one) => !base.meets(one) && !declared.some(({ name }) => name === one.name),
  );
  const all = [...declared, ...implied];
  return all.every((one) => base.meets(one)) ? [] : all.map(formatRequirement);
}
