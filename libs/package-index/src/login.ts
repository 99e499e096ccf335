import { unescape } from 'node:querystring';

/** A user's name, and then the password. */
export type Login = (string | undefined)[];

/** Removes it from the URL. Operators often leave a `%` in a password unescaped. */
export function takeLogin(url: URL): Login {
  const login = [unescape(url.username), unescape(url.password)];
  url.username = url.password = '';
  return login;
}

export function basicAuthorization(login: Login): string {
  return `Basic ${Buffer.from(login.join(':')).toString('base64')}`;
}
