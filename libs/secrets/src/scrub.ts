export type Scrubber = <Value>(value: Value) => Value;

export const REDACTED = '[redacted]';

/** Removing shorter values would mangle ordinary text, and give them away by where it did. */
const MIN_LENGTH = 4;

/** Replaces the secrets in every string of a JSON value, plain, quoted or URL-encoded. */
export function scrubber(secrets: readonly string[]): Scrubber {
  const forms = spellingsOf(secrets);
  if (forms.length === 0) return (value) => value;

  const scrub = (value: unknown): unknown => {
    if (typeof value === 'string') return redact(value, forms);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(scrub);
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [redact(key, forms), scrub(inner)]),
    );
  };
  return scrub as Scrubber;
}

/** Marks every match before it replaces any, so that secrets which overlap are removed whole. */
function redact(text: string, forms: string[]): string {
  const found = forms.filter((form) => text.includes(form));
  if (found.length === 0) return text;

  const hidden = new Uint8Array(text.length + 1);
  for (const form of found) {
    for (let at = text.indexOf(form); at !== -1; at = text.indexOf(form, at + 1)) {
      hidden.fill(1, at, at + form.length);
    }
  }

  let result = '';
  let end = 0;
  for (let start = hidden.indexOf(1); start !== -1; start = hidden.indexOf(1, end)) {
    result += text.slice(end, start) + REDACTED;
    end = hidden.indexOf(0, start);
  }
  return result + text.slice(end);
}

function spellingsOf(secrets: readonly string[]): string[] {
  const usable = secrets.filter((secret) => secret.length >= MIN_LENGTH);
  return [...new Set(usable.flatMap((secret) => [secret, ...quoted(secret), ...inUrls(secret)]))];
}

/** As JSON, as JSON inside JSON, and as Python's `repr`. */
function quoted(secret: string): string[] {
  const json = inJson(secret);
  const ascii = json.replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const repr = json.replaceAll('\\"', '"');
  return [json, ascii, inJson(json), inJson(ascii), repr, repr.replaceAll("'", "\\'")];
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** Libraries differ on a space, a slash, and the marks that a URL may hold unescaped. */
function inUrls(secret: string): string[] {
  const query = new URLSearchParams({ _: secret }).toString().slice('_='.length);
  const path = query.replaceAll('+', '%20');
  return [query, path, path.replaceAll('%2F', '/')].flatMap((url) => [
    url,
    url.replaceAll('*', '%2A').replaceAll('%7E', '~'),
    url.replace(/%(2[1789]|7E)/g, (mark) => decodeURIComponent(mark)),
  ]);
}
