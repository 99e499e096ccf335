export type Language = 'python' | 'typescript';

/** Ways to begin a file, none of which is valid Python. */
const TYPESCRIPT_OPENINGS = [
  /\/[/*]/,
  /import\s*(type\s*)?[{*'"]/,
  /import\s+(type\s+)?[\w$]+\s*(,\s*[{*]|\sfrom\s*['"])/,
  /(export|const|let|var|interface|enum|declare|function|async function) +[\w$[{]/,
];
const TYPESCRIPT = new RegExp(`^(${TYPESCRIPT_OPENINGS.map(({ source }) => source).join('|')})`);

/** Only the first statement or comment counts: a Python plugin may hold scripts in its strings. */
export function languageOf(source: string): Language {
  const code = source.trimStart().replace(/^#!.*\s*/, '');
  return TYPESCRIPT.test(code.slice(0, 1000)) ? 'typescript' : 'python';
}
