import { readFileSync } from 'node:fs';

import type { Language } from '@penstock/protocol';

const EXTENSIONS: Record<Language, string> = { python: 'py', typescript: 'fixture.ts' };

export const LANGUAGES = Object.keys(EXTENSIONS) as Language[];

/** Each plugin in plugins/ is written once in each language, and must behave alike. */
export function sourceOf(name: string, language: Language): string {
  return readFileSync(new URL(`plugins/${name}.${EXTENSIONS[language]}`, import.meta.url), 'utf8');
}

export function lineOf(source: string, text: string): number {
  return source.split('\n').findIndex((line) => line.includes(text)) + 1;
}
