import { Fault } from '@penstock/protocol';
import { validRange } from '@renovatebot/pep440';

/** A package from the index, by name: PEP 508 without its URLs. */
export interface Requirement {
  name: string;
  extras: string[];
  /** Such as `>=1,<2`, or empty for any version. */
  range: string;
  marker: string;
}

const NAME = /^[a-z\d](?:[\w.-]*[a-z\d])?$/i;
const PARTS = /^([\w.-]+) ?(?:\[([^\]]*)\])? ?\(?([<>=!~][^;()]*)?\)? ?(?:;(.*))?$/;
const CLAUSE = /^(?:[<>]=?|[=!~]=|===) ?[\w.*+!-]+$/;
/** No token can begin with a dash, so none can be taken for one of the installer's options. */
const MARKER_TOKEN = /[a-z_.]+|[<>=!~]+|[() ]|(["'])(?:[\w.*+,]|(?<=\w)-| )*\1/g;
/** Installers take these for files, though they are valid names. */
const ARCHIVE = /\.(whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma|zst)$/i;

/** Names that differ only in case and punctuation are the same package. */
export function canonicalName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}

export function readRequirement(text: string): Requirement | undefined {
  const [, name = '', extras, range, marker = ''] = PARTS.exec(text.replace(/\s+/g, ' ')) ?? [];
  const [extraNames, clauses] = [listIn(extras), listIn(range)];
  const isValid =
    [name, ...extraNames].every((one) => NAME.test(one)) &&
    !ARCHIVE.test(name) &&
    clauses.every((clause) => CLAUSE.test(clause) && validRange(clause)) &&
    marker.replace(MARKER_TOKEN, '') === '';
  if (!isValid) return undefined;
  return {
    name: canonicalName(name),
    extras: extraNames.map(canonicalName),
    range: clauses.join(',').replaceAll(' ', ''),
    marker: marker.trim(),
  };
}

export function parseRequirement(text: string): Requirement {
  const requirement = readRequirement(text);
  if (!requirement) throw new Fault('invalid_request', refusalOf(text));
  return requirement;
}

export function formatRequirement({ name, extras, range, marker }: Requirement): string {
  const wanted = extras.length > 0 ? `${name}[${extras.join(',')}]` : name;
  return marker ? `${wanted}${range}; ${marker}` : wanted + range;
}

function listIn(text = ''): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

function refusalOf(text: string): string {
  // A URL may hold a password.
  const subject = `The requirement "${text.replace(/\/\/\S*@/, '//').slice(0, 200)}"`;
  if (text.startsWith('-')) {
    return `${subject} is an installer option. Only the operator chooses where packages come from.`;
  }
  if (/[/\\@]|^\./.test(text) || ARCHIVE.test(text)) {
    return `${subject} is a URL or a path. Publish the package to the index, and give its name.`;
  }
  return `${subject} cannot be read. Write a name and perhaps a version, as in "pandas>=2,<3".`;
}
