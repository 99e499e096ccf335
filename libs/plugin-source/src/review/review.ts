import { languageOf } from '@penstock/protocol';

import { blockingCalls, missingTimeouts, processCalls } from './calls.ts';
import { unpinnedRequirements, unsupportedImports } from './dependencies.ts';
import type { Finding } from './finding.ts';
import { hardCodedSecrets, hostsContacted } from './literals.ts';
import { PythonModule } from './python-module.ts';
import { ruffFindings } from './ruff.ts';
import { fileWrites, lazyModels, moduleGlobals } from './state.ts';

const CHECKS = [
  ruffFindings,
  processCalls,
  hardCodedSecrets,
  hostsContacted,
  missingTimeouts,
  blockingCalls,
  unsupportedImports,
  fileWrites,
  moduleGlobals,
  lazyModels,
  unpinnedRequirements,
];

/** Reads a plugin and runs none of it. By line, with one finding of a category on each. */
export async function review(source: string): Promise<Finding[]> {
  if (languageOf(source) === 'typescript') return hostsContacted({ source });
  const module = new PythonModule(source);
  const found = (await Promise.all(CHECKS.map(async (check) => check(module)))).flat();
  const seen = new Set<string>();
  return found
    .filter(({ line, category, message }) => {
      const isListing = category === 'host' || category === 'requirement' || category === 'import';
      const key = `${line} ${category} ${isListing ? message : ''}`;
      return !seen.has(key) && seen.add(key);
    })
    .toSorted((a, b) => a.line - b.line);
}
