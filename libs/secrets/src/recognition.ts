const SECRET_WORD =
  /(^|api|access|app|auth|license|private|secret)keys?$|token$|secrets?$|pass(word|wd|phrase)s?$|^(pwd|dsn|credentials?|authorization)$/;
/** Most plural tokens are a model's, as in `max_tokens`. */
const SECRET_TOKENS = /\b(api|access|auth|bearer|bot|refresh) tokens\b/;
/** Says something about a key or a token without being one, as in `token_url`. */
const ABOUT_A_SECRET =
  /\b(key|token) (budget|count|encoding|endpoint|field|length|limit|name|prefix|type|url)$/;

export function isSecretName(name: string): boolean {
  const words = name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
  const phrase = words.join(' ').toLowerCase().replace(ABOUT_A_SECRET, '');
  return SECRET_TOKENS.test(phrase) || phrase.split(' ').some((word) => SECRET_WORD.test(word));
}

/** The passwords and keys that a URL holds, before its host or in its query. */
export function credentialsIn(text: string): string[] {
  if (!text.includes('://')) return [];
  const passwords = [...text.matchAll(/:\/\/([^\s/]+)@/g)].map(([, login = '']) =>
    login.slice(login.indexOf(':') + 1),
  );
  const keys = [...text.matchAll(/[?&]([\w-]{1,100})=([^\s&#]+)/g)]
    .filter(([, name = '']) => isSecretName(name))
    .map(([, , value = '']) => value);
  return [...passwords, ...keys].filter((credential) => credential !== '');
}
