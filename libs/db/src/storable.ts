const UNSTORABLE = /[\0\p{Surrogate}]/gu;
/** The same, as JSON.stringify writes them. An escaped backslash is matched to be passed over. */
const ESCAPES = /\\\\|\\u(?:0000|d[89a-f]\w\w)/g;

/** Models and plugins can write what PostgreSQL refuses, which must not cost a user their answer. */
export function storableText(text: string): string {
  return text.replace(UNSTORABLE, '\uFFFD');
}

export function storableJson<Value extends object>(value: Value): Value {
  return JSON.parse(storableJsonText(value)) as Value;
}

export function storableJsonText(value: object): string {
  return JSON.stringify(value).replace(ESCAPES, (found) => (found === '\\\\' ? found : '\uFFFD'));
}
