import { isObject, type Spelling } from '@penstock/protocol';
import { stringify } from 'qs';
import { parseTemplate } from 'url-template';

// OpenAPI defines its styles by the operators of RFC 6570, and adds deepObject and delimiters.

const DELIMITERS: Record<string, string> = {
  spaceDelimited: '%20',
  pipeDelimited: '%7C',
  tabDelimited: '%09',
};
/** Not `&`, `#` or `+`, which would end the value or change it. */
const RESERVED = /%(2[14789ACF]|3[ABDF]|40|5[BD])/g;

/** The encoded text of a parameter in a path or a header. */
export function inSegment(name: string, value: unknown, spelling: Spelling): string {
  const { style } = spelling;
  if (style === 'matrix') return expand(';', name, value, spelling);
  const text = expand(style === 'label' ? '.' : '', name, value, spelling);
  return text.replaceAll(',', DELIMITERS[style] ?? ',');
}

/** The encoded `name=value` pairs of a parameter in a query or a cookie, or of a form's field. */
export function inPairs(name: string, value: unknown, spelling: Spelling): string[] {
  const { style, allowReserved } = spelling;
  const text =
    style === 'deepObject'
      ? stringify({ [name]: value }, { arrayFormat: 'indices' })
      : expand('&', name, value, spelling).replaceAll(',', DELIMITERS[style] ?? ',');
  const pairs = text.split('&').filter(Boolean);
  const unescaped = (part: string): string => part.replace(RESERVED, decodeURIComponent);
  return allowReserved ? pairs.map((pair) => pair.replace(/=.*/, unescaped)) : pairs;
}

/** A template's variable cannot have every name that a parameter can, so it is renamed afterwards. */
function expand(operator: string, name: string, given: unknown, spelling: Spelling): string {
  const value = spelling.style === 'json' ? JSON.stringify(given) : shallow(given);
  const text = parseTemplate(`{${operator}v${spelling.explode ? '*' : ''}}`).expand({ v: value });
  const isNamed = /[;&]/.test(operator) && !(spelling.explode && isObject(value));
  return isNamed ? text.replace(/([;&])v/g, `$1${encodeURIComponent(name)}`) : text;
}

/** No style says how to spell a structure within another, so that becomes JSON. */
function shallow(value: unknown): string | string[] | Record<string, string> {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map(textOf);
  if (!isObject(value)) return textOf(value);
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(fields.map(([name, field]) => [name, textOf(field)]));
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
