import type { SyntaxNode } from '@lezer/common';
import { languageOf } from '@penstock/protocol';

import { PythonModule } from './review/python-module.ts';

const FUNCTIONS = ['Pipe', 'Filter', 'Action', 'Event'];
const DEFINER = /\bdefine(Tool|Filter|Pipe|Action)s?\s*[(<]/;

export type Shape = 'tool' | 'pipe' | 'filter' | 'action' | 'event' | 'pipeline';

/** What a source seems to be, going by its top-level names. Only loading it can tell. */
export function shapeOf(source: string): Shape | null {
  if (languageOf(source) === 'typescript') {
    return (DEFINER.exec(source)?.[1]?.toLowerCase() as Shape | undefined) ?? null;
  }
  const module = new PythonModule(source);
  const defined = module.all('ClassDefinition', 'FunctionDefinition').filter(module.isTopLevel);
  const find = (name: string): SyntaxNode | undefined =>
    defined.find((node) => module.nameOf(node) === name);
  if (find('Pipeline') && !find('Tools') && !find('Pipe') && !find('Filter')) return 'pipeline';

  // A tool may well have a `class Filter(BaseModel)` or a `class Event` for its data.
  const isTool = find('Tools') ?? (find('InputSchema') && find('run'));
  const named = FUNCTIONS.find(
    (name) => find(name) && (!isTool || (name !== 'Event' && !find(name)!.getChild('ArgList'))),
  );
  if (named) return named.toLowerCase() as Shape;
  return (isTool ?? find('run')) ? 'tool' : null;
}
