import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';

import { StartupError } from '@penstock/settings';

import { askFor } from './prompts.ts';
import { Server } from './server.ts';

const FILE = path.join(
  process.env.XDG_CONFIG_HOME || path.join(homedir(), '.config'),
  'penstock',
  'login.json',
);

export interface LoginOptions {
  email?: string;
  json?: boolean;
}

/** The server that the environment names, or else the one last signed in to. */
export async function chosenServer(): Promise<Server> {
  const { PENSTOCK_URL: url, PENSTOCK_TOKEN: token } = process.env;
  // Neither is ever paired with the other's saved counterpart, which could send a token elsewhere.
  if (url && token) return new Server(url, token);
  if (url || token) throw new StartupError('Set both PENSTOCK_URL and PENSTOCK_TOKEN, or neither.');
  if (!existsSync(FILE)) throw new StartupError('Sign in first, with `penstock login <url>`.');
  const saved = JSON.parse(await readFile(FILE, 'utf8')) as { url: string; token: string };
  return new Server(saved.url, saved.token);
}

export async function logIn(url: string, { email, json }: LoginOptions): Promise<boolean> {
  const anonymous = new Server(url);
  const wanted = email ? 'Password' : 'API key';
  const secret = process.stdin.isTTY
    ? await askFor(wanted, 'password')
    : (await text(process.stdin)).replace(/\r?\n$/, '');
  if (!secret) throw new StartupError(`${wanted}: nothing was given.`);
  const { token } = email
    ? await anonymous.post<{ token: string }>('/api/v1/auths/signin', {
        email,
        password: secret,
      })
    : { token: secret.trim() };
  const server = new Server(url, token);
  const user = await server.get<{ email: string; role: string }>('/api/v1/auths');

  await mkdir(path.dirname(FILE), { recursive: true, mode: 0o700 });
  await writeFile(FILE, JSON.stringify({ url: server.url, token }), { mode: 0o600 });
  const who = { url: server.url, email: user.email, role: user.role };
  console.log(
    json ? JSON.stringify(who) : `Signed in to ${who.url} as ${who.email} (${who.role}).`,
  );
  return true;
}
