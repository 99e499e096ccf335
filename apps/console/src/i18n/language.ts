export const LANGUAGES = { en: 'English', 'pt-BR': 'Português (Brasil)', 'zh-CN': '简体中文' };
export type Language = keyof typeof LANGUAGES;

const KEY = 'penstock.language';

/** The user's choice, or else the first of the browser's that the console speaks. */
export const language: Language =
  [localStorage.getItem(KEY) ?? '', ...navigator.languages]
    .map((wanted) => Object.keys(LANGUAGES).find((own) => own.slice(0, 2) === wanted.slice(0, 2)))
    .find((found): found is Language => found !== undefined) ?? 'en';

/** A reload lets every text be a plain function call. */
export function chooseLanguage(chosen: string): void {
  localStorage.setItem(KEY, chosen);
  location.reload();
}
