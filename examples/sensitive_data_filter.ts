/**
 * title: Redaction
 * description: Masks CPF, CNPJ, card, IBAN and phone numbers, e-mail addresses and API keys.
 * version: 1.0.0
 * license: Apache-2.0
 */
import { type ChatRequest, defineFilter, z } from '@penstock/sdk';

const on = (description: string) => z.boolean().default(true).describe(description);

const valves = z.object({
  priority: z.int().default(0).describe('Filters run from the lowest priority to the highest'),
  cpf: on('CPF numbers whose check digits are right'),
  cnpj: on('CNPJ numbers whose check digits are right, with or without letters'),
  cards: on('Card numbers that pass the Luhn check'),
  ibans: on('IBANs whose check digits are right'),
  emails: on('E-mail addresses'),
  phones: on('Phone numbers with a country code, or in Brazilian or North American notation'),
  api_keys: on('Keys and tokens with a well-known prefix, and JSON Web Tokens'),
});
type Valves = z.infer<typeof valves>;

interface Detector {
  valve: keyof Valves;
  mask: string;
  /** It matches fewer than `WINDOW` characters, all of which `isJoining` accepts. */
  pattern: RegExp;
  isValid?: (value: string) => boolean;
  /** The rest of a value that has no longest form. It is dropped as it arrives. */
  rest?: RegExp;
}

/** No more than this is ever held back. */
const WINDOW = 360;
/** How far any pattern looks back. */
const LOOK_BEHIND = 2;

const WORD = String.raw`A-Za-z\dÀ-ÖØ-öø-ɏ`;
const SPACE = String.raw` \u00a0`;
const END = `(?![${WORD}])`;
const NO_FRACTION = String.raw`(?<!\d\.)`;
/** Not within a word. In a tool's JSON, a line's first word follows the `n` of an escape. */
const START = new RegExp(
  String.raw`(?:(?<![${WORD}])(?!(?<=\\)[nrt])|(?<=\\[nrt]))[${WORD}+(_]`,
  'g',
);

const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'y');

const DETECTORS: Detector[] = [
  {
    valve: 'api_keys',
    mask: '[API key]',
    pattern: anyOf(
      String.raw`(?:sk-|[sr]k_(?:live|test)_|gh[oprsu]_|github_pat_|glpat-|xox[abeprs]-)[\w-]{20}`,
      String.raw`(?:hf_|npm_|gsk_)[A-Za-z\d]{30}|AIza[\w-]{35}|A[KS]IA[A-Z\d]{16}`,
    ),
    rest: /[\w-]*/y,
  },
  { valve: 'api_keys', mask: '[API key]', pattern: /eyJ[\w-]{10,300}\.eyJ/y, rest: /[\w.-]*/y },
  {
    valve: 'emails',
    mask: '[e-mail]',
    pattern: anyOf(`[${WORD}_.%+-]{1,64}@(?:[${WORD}-]{1,63}\\.){1,4}[A-Za-z]{2,24}`),
  },
  {
    valve: 'ibans',
    mask: '[IBAN]',
    pattern: anyOf(
      String.raw`[A-Za-z]{2}\d\d[A-Za-z\d]{11,30}${END}`,
      String.raw`[A-Za-z]{2}\d\d(?:[${SPACE}][A-Z\d]{4}){2,7}(?:[${SPACE}][A-Z\d]{1,3})?${END}`,
    ),
    isValid: isIban,
  },
  {
    valve: 'cnpj',
    mask: '[CNPJ]',
    pattern: anyOf(
      String.raw`${NO_FRACTION}[A-Z\d]{2}\.?[A-Z\d]{3}\.?[A-Z\d]{3}/?[A-Z\d]{4}-?\d\d${END}`,
    ),
    isValid: (value) => value.length === 14 && hasCheckDigits(value, 9),
  },
  {
    valve: 'cards',
    mask: '[card]',
    pattern: anyOf(String.raw`${NO_FRACTION}[2-6](?:[${SPACE}-]?\d){12,18}${END}`),
    isValid: (value) => value.length >= 13 && passesLuhn(value),
  },
  {
    valve: 'cpf',
    mask: '[CPF]',
    pattern: anyOf(String.raw`${NO_FRACTION}\d{3}\.?\d{3}\.?\d{3}-?\d\d${END}`),
    isValid: (value) => value.length === 11 && hasCheckDigits(value, 11),
  },
  {
    valve: 'phones',
    mask: '[phone]',
    pattern: anyOf(
      String.raw`\+[1-9](?:(?:[${SPACE}.-]|[${SPACE}]?\(|\)[${SPACE}-]?)?\d){7,14}${END}`,
      String.raw`\(\d{2,3}\)[${SPACE}]?\d{3,5}[${SPACE}.-]?\d{4}${END}`,
      String.raw`(?:\d{3}[.-]\d{3}[.-]|\d\d[${SPACE}]9\d{4}-)\d{4}${END}`,
    ),
  },
];

/** Both Brazilian numbers end in two digits modulo 11, with weights that rise from the right. */
function hasCheckDigits(value: string, highestWeight: number): boolean {
  const digits = Array.from(value, (character) => character.charCodeAt(0) - 48).reverse();
  const isRight = (place: number) => {
    const weighted = digits.slice(place + 1).map((n, at) => n * (2 + (at % (highestWeight - 1))));
    return ((sum(weighted) * 10) % 11) % 10 === digits[place];
  };
  return new Set(digits).size > 1 && isRight(0) && isRight(1);
}

function passesLuhn(value: string): boolean {
  const digits = Array.from(value, Number).reverse();
  return sum(digits.map((n, at) => (at % 2 ? n * 2 - (n > 4 ? 9 : 0) : n))) % 10 === 0;
}

function isIban(value: string): boolean {
  const digits = Array.from(value.slice(4) + value.slice(0, 4), (one) => parseInt(one, 36));
  return value.length >= 15 && BigInt(digits.join('')) % 97n === 1n;
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, n) => total + n, 0);
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** The length of the value that starts here, or 0. A card may be followed by its expiry date. */
function measure({ pattern, isValid }: Detector, text: string, at: number): number {
  let value = matchAt(pattern, text, at)?.[0] ?? '';
  while (value && isValid && !isValid(value.replace(/\W/g, ''))) {
    value = value.replace(/[\s-]?[^\s-]+$/, '');
  }
  return value.length;
}

const JOINING = anyOf(`[${WORD}_.%+@/()-]`, String.raw`(?<=[A-Z\d)])[${SPACE}]`);

/** Whether a value could go on through this character. */
function isJoining(text: string, at: number): boolean {
  return matchAt(JOINING, text, at) !== null;
}

/** Masks text that arrives in pieces. However it is cut, the result is the same. */
class Masker {
  /** The end of what has been dealt with, and then what is held back. */
  private text = '';
  private done = 0;
  private dropping?: RegExp;

  constructor(private readonly detectors: Detector[]) {}

  push(piece: string, isLast: boolean): string {
    const text = this.text + piece;
    const settled = isLast ? text.length : this.settledLength(text);
    let output = '';
    let done = this.dropRest(text, this.done);
    let start = matchAt(START, text, done);
    while (start && start.index < settled) {
      const found = this.valueAt(text, start.index);
      if (found) {
        output += text.slice(done, start.index) + found.mask;
        this.dropping = found.rest;
        done = this.dropRest(text, found.end);
      }
      start = matchAt(START, text, Math.max(done, start.index + 1));
    }
    const end = Math.max(done, settled);
    this.done = Math.min(end, LOOK_BEHIND);
    this.text = text.slice(end - this.done);
    return output + text.slice(done, end);
  }

  /** Whether a value starts before this point cannot depend on text that is yet to come. */
  private settledLength(text: string): number {
    const earliest = Math.max(this.done, text.length - WINDOW);
    let length = text.length;
    while (length > earliest && isJoining(text, length - 1)) length--;
    return length;
  }

  private valueAt(text: string, at: number): (Detector & { end: number }) | undefined {
    for (const detector of this.detectors) {
      const length = measure(detector, text, at);
      if (length > 0) return { ...detector, end: at + length };
    }
    return undefined;
  }

  private dropRest(text: string, from: number): number {
    const end = from + (this.dropping ? matchAt(this.dropping, text, from)![0].length : 0);
    if (end < text.length) this.dropping = undefined;
    return end;
  }
}

/** Penstock's audit masks with this too. */
export const redact = (text: string): string => new Masker(DETECTORS).push(text, true);

const maskerFor = (chosen: Valves) => new Masker(DETECTORS.filter(({ valve }) => chosen[valve]));

function maskMessages({ messages }: ChatRequest, context: { valves: Valves }): void {
  const mask = (text: string) => maskerFor(context.valves).push(text, true);
  for (const message of messages) {
    if (typeof message.content === 'string') message.content = mask(message.content);
    for (const part of Array.isArray(message.content) ? message.content : []) {
      if (typeof part.text === 'string') part.text = mask(part.text);
    }
  }
}

export default defineFilter({
  valves,
  turnState: () => new Map<string, Masker>(),
  inlet: maskMessages,
  // Each round of tools adds results that the inlet has not seen.
  request: maskMessages,

  stream(chunk, { valves: chosen, turnState: maskers }) {
    for (const { index, delta, finish_reason: finish } of chunk.choices) {
      for (const field of ['reasoning', 'reasoning_content', 'content']) {
        const place = `${index} ${field}`;
        const piece = typeof delta[field] === 'string' ? delta[field] : '';
        if (!piece && !maskers.has(place)) continue;
        // Reasoning is over once the answer's text comes without it.
        const isLast = Boolean(finish || (!piece && delta.content));
        const masker = maskers.get(place) ?? maskerFor(chosen);
        delta[field] = masker.push(piece, isLast);
        if (isLast) maskers.delete(place);
        else maskers.set(place, masker);
      }
    }
  },
});
