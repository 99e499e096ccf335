export type Scrubber = <Value>(value: Value) => Value;

export const REDACTED = '[redacted]';

/** Removing shorter values would mangle ordinary text, and give them away by where it did. */
const MIN_LENGTH = 4;

/** Replaces the secrets in every string of a JSON value, however they were quoted or encoded. */
export function scrubber(secrets: readonly string[]): Scrubber {
  const forms = spellingsOf(secrets);
  if (forms.length === 0) return (value) => value;

  const scrubText = (text: string): string =>
    forms.reduce((rest, form) => rest.replaceAll(form, REDACTED), text);
  const scrub = (value: unknown): unknown => {
    if (typeof value === 'string') return scrubText(value);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(scrub);
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [scrubText(key), scrub(inner)]),
    );
  };
  return scrub as Scrubber;
}

/** Longest first, so that a secret which contains another is removed whole. */
function spellingsOf(secrets: readonly string[]): string[] {
  const forms = secrets
    .filter((secret) => secret.length >= MIN_LENGTH)
    .flatMap((secret) => {
      const json = JSON.stringify(secret).slice(1, -1);
      const query = new URLSearchParams({ _: secret }).toString().slice('_='.length);
      const path = query.replaceAll('+', '%20');
      return [
        secret,
        json,
        json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
        ...[query, path, path.replaceAll('%2F', '/')].flatMap((url) => [url, asPythonQuotes(url)]),
      ];
    });
  return [...new Set(forms)].toSorted((a, b) => b.length - a.length);
}

function asPythonQuotes(encoded: string): string {
  return encoded.replaceAll('*', '%2A').replaceAll('%7E', '~');
}
