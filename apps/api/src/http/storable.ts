const UNSTORABLE = /[\0\p{Surrogate}]/gu;

/** Models and plugins can write what PostgreSQL refuses, which must not cost a user their answer. */
export function storableText(text: string): string {
  return text.replace(UNSTORABLE, '\uFFFD');
}

export function storableJson<Value extends object>(value: Value): Value {
  // JSON.stringify writes exactly these as escapes. An escaped backslash is matched to be passed over.
  const json = JSON.stringify(value).replace(/\\\\|\\u(?:0000|d[89a-f]\w\w)/g, (escape) =>
    escape.length === 2 ? escape : '\uFFFD',
  );
  return JSON.parse(json) as Value;
}
