import { IntlMessageFormat, type PrimitiveType } from 'intl-messageformat';

import { language, LANGUAGES } from './language.ts';

/** One text in ICU syntax, such as `{count, plural, one {# call} other {# calls}}`. */
type Translations = [english: string, portuguese: string, chinese: string];

export type Texts<Key extends string> = (
  key: Key,
  values?: Record<string, PrimitiveType>,
) => string;

const position = Object.keys(LANGUAGES).indexOf(language);

/** Each feature keeps its texts beside its code, so that they load with it and none can be missing. */
export function defineTexts<Key extends string>(texts: Record<Key, Translations>): Texts<Key> {
  const formats: Partial<Record<Key, IntlMessageFormat>> = {};
  return (key, values) => {
    formats[key] ??= new IntlMessageFormat(texts[key][position]!, language, undefined, {
      ignoreTag: true,
    });
    return formats[key].format(values) as string;
  };
}
