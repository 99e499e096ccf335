import { Fault } from '@penstock/protocol';

import { parseRequirement, readRequirement, type Requirement } from './requirement.ts';
import { STANDARD_LIBRARY } from './standard-library.ts';

const MAX_LENGTH = 8192;
const BULLET = /^[-*] /;
const NOTHING = /^(|-|none|null|n\/a)$/i;
/** A link to a plugin that this one works with, which is a note for the reader. */
const OTHER_PLUGIN = /^https?:\S+\.py$/;
/** Authors name the module that they import, where the index knows its package by another name. */
const DISTRIBUTIONS = new Map(
  Object.entries({
    yaml: 'pyyaml',
    pil: 'pillow',
    cv2: 'opencv-python-headless',
    sklearn: 'scikit-learn',
  }),
);
/** Up to a comma that is neither within brackets or quotes, nor between two bounds of a range. */
const ITEM = /(?:\[[^\]]*\]|\([^)]*\)|"[^"]*"|'[^']*'|,(?= ?[<>=!~])|[^,])+/g;

/** Reads the frontmatter's `requirements`, and leaves out what is not to be installed. */
export function declaredRequirements(field = ''): Requirement[] {
  checkLength(field);
  return linesOfList(field)
    .flatMap(itemsOf)
    .filter((item) => !OTHER_PLUGIN.test(item))
    .map((item) => parseRequirement(DISTRIBUTIONS.get(item.toLowerCase()) ?? item))
    .filter(({ name }) => !isProvided(name));
}

export function checkLength(field: string): void {
  if (field.length <= MAX_LENGTH) return;
  throw new Fault('limit_exceeded', `"requirements" may be at most ${MAX_LENGTH} characters.`);
}

/** A field runs on into any prose that follows it, which must not be taken for packages. */
function linesOfList(field: string): string[] {
  const lines = field.split('\n').map((line) =>
    line
      .replace(/\s+/g, ' ')
      .replace(/(^| )#.*/, '')
      .trim(),
  );
  const isOneALine = lines[0] === '';
  const end = lines.findIndex((line, number) => {
    if (number === 0 || /[,[]$/.test(lines[number - 1]!)) return false;
    if (isOneALine && line.startsWith('-')) return false;
    const items = itemsOf(line).map(readRequirement);
    return !items.every((item) => item && (isOneALine || item.range));
  });
  return end === -1 ? lines : lines.slice(0, end);
}

function itemsOf(line: string): string[] {
  // Some write a Python list. A closing bracket is the list's unless it ends a package's extras.
  const list = line
    .replace(BULLET, '')
    .replace(/^\[/, '')
    .replace(/(?<!\[[^\]]*)\]$/, '');
  return (list.match(ITEM) ?? [])
    .map((item) => item.trim().replace(/^(["'`])(.*)\1$/, '$2'))
    .filter((item) => !NOTHING.test(item));
}

/** On an index, a standard module's name belongs to an old backport or to a stranger. */
function isProvided(name: string): boolean {
  return name === 'open-webui' || STANDARD_LIBRARY.has(name.replaceAll('-', '_'));
}
