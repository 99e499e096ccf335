import { Fault } from '@penstock/protocol';
import {
  BaseSet,
  canonicalName,
  declaredRequirements,
  type Requirement,
  STANDARD_LIBRARY,
} from '@penstock/requirements';

import { parseFrontmatter } from '../frontmatter.ts';
import type { Finding } from './finding.ts';
import { isOfHost, isProvided } from './provided-modules.ts';
import type { Import, PythonModule } from './python-module.ts';

/** Modules whose names are no part of their packages'. */
const PACKAGES: Record<string, string> = {
  attr: 'attrs',
  bs4: 'beautifulsoup4',
  cv2: 'opencv',
  fitz: 'pymupdf',
  googleapiclient: 'google-api-python-client',
  sklearn: 'scikit-learn',
  skimage: 'scikit-image',
};

export function unpinnedRequirements({ lines, source }: PythonModule): Finding[] {
  const field = lines.findIndex((text) => /^\W*requirements\s*:/i.test(text));
  return requirementsIn(source)
    .filter(({ range }) => !/^===?[^*,]+$/.test(range))
    .map(({ name }) => {
      const named = lines.findIndex(
        (text, at) => at >= field && canonicalName(text).includes(name),
      );
      const message = `The requirement ${name} is unpinned: name the version that you tested, with ==`;
      return { line: named + 1, category: 'requirement', rule: 'unpinned-requirement', message };
    });
}

export function unsupportedImports(module: PythonModule): Finding[] {
  const packages = [...new BaseSet().pins, ...requirementsIn(module.source)];
  const isInstalled = (root: string): boolean => {
    const wanted = Object.hasOwn(PACKAGES, root) ? PACKAGES[root]! : canonicalName(root);
    return packages.some(({ name }) => name.includes(wanted));
  };
  return module.imports.flatMap((one) => {
    const root = one.module.split('.')[0]!;
    if (isOfHost(one.module)) {
      if (isProvided(one)) return [];
      const message = `Penstock does not provide \`${nameOf(one)}\``;
      return module.finding(one.node, 'import', 'unsupported-import', message);
    }
    if (root.startsWith('_') || STANDARD_LIBRARY.has(root.toLowerCase()) || isInstalled(root))
      return [];
    const message = `\`${root}\` is neither in the base set nor named in the requirements`;
    return module.finding(one.node, 'import', 'undeclared-import', message);
  });
}

function nameOf({ module, name }: Import): string {
  return name ? `${module.replace(/\.$/, '')}.${name}` : module;
}

/** Saving refuses requirements that cannot be read, so a review has nothing to add. */
function requirementsIn(source: string): Requirement[] {
  try {
    return declaredRequirements(parseFrontmatter(source)['requirements']);
  } catch (error) {
    if (error instanceof Fault) return [];
    throw error;
  }
}
