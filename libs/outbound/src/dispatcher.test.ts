import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { type AddressInfo, connect, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { request } from 'undici';
import { afterAll, expect, onTestFinished, test } from 'vitest';

import { outboundDispatcher, type OutboundSettings } from './dispatcher.ts';

const folder = mkdtempSync(path.join(tmpdir(), 'outbound-'));
const [key, certificate] = [path.join(folder, 'key'), path.join(folder, 'certificate')];
const selfSigned = `req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout ${key} -out ${certificate}
  -addext subjectAltName=DNS:model.test,IP:127.0.0.1`;
execFileSync('openssl', selfSigned.split(/\s+/), { stdio: 'ignore' });

async function portOf(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterAll(() => void server.close());
  return (server.address() as AddressInfo).port;
}

afterAll(() => rmSync(folder, { recursive: true }));

const identity = { key: readFileSync(key), cert: readFileSync(certificate) };
const modelPort = await portOf(createServer(identity, (_, response) => response.end('hello')));
const tunnels: string[] = [];
const proxy = createProxy().on('connect', ({ url }, socket) => {
  tunnels.push(url!);
  socket.write('HTTP/1.1 200 OK\r\n\r\n');
  socket
    .pipe(connect(modelPort, '127.0.0.1').on('error', () => {}))
    .pipe(socket.on('error', () => {}));
});
const HTTPS_PROXY = `http://127.0.0.1:${await portOf(proxy)}`;

async function get(url: string, settings: OutboundSettings) {
  tunnels.length = 0;
  const dispatcher = await outboundDispatcher(settings);
  onTestFinished(() => dispatcher.destroy());
  return (await request(url, { dispatcher })).body.text();
}

test.for(['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS'])(
  'a request is tunnelled, trusting %s',
  async (name) => {
    expect(await get('https://model.test', { HTTPS_PROXY, [name]: certificate })).toBe('hello');
    expect(tunnels).toEqual(['model.test:443']);
  },
);

test('an authority that the operator has not named is not trusted', async () => {
  await expect(get('https://model.test', { HTTPS_PROXY })).rejects.toThrow('self-signed');
});

test('loopback is never proxied', async () => {
  const settings = { HTTPS_PROXY, SSL_CERT_FILE: certificate };
  expect(await get(`https://127.0.0.1:${modelPort}`, settings)).toBe('hello');
  expect(tunnels).toEqual([]);
});
