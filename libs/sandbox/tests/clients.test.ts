import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';

import { frame, hostMethods, turnMethods } from '@penstock/protocol';
import { type HostCommand, preparePythonHost } from '@penstock/python-host';
import { type Carrier, Session } from '@penstock/rpc';
import { readSettings } from '@penstock/settings';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';

import { KERNELS, LINUX, listen, type Options, scratch, useBench } from './sandbox.fixture.ts';

// These keep the suite's user, since the Python environment is in that user's cache.

const CLIENTS = {
  urllib: 'import urllib.request; print(urllib.request.urlopen(url).read().decode())',
  requests: 'import requests; print(requests.get(url).text)',
  httpx: 'import httpx; print(httpx.get(url).text)',
  'async httpx': 'import asyncio, httpx; print(asyncio.run(httpx.AsyncClient().get(url)).text)',
  aiohttp: `import aiohttp, asyncio
async def get():
    async with aiohttp.request("GET", url) as response: print(await response.text())
asyncio.run(get())`,
  fetch: 'fetch(url).then((response) => response.text()).then(console.log)',
};
type Client = keyof typeof CLIENTS;

describe.runIf(LINUX)('with a private certificate authority', () => {
  const [key, certificate] = [`${scratch()}/key.pem`, `${scratch()}/certificate.pem`];
  const lookup = async (name: string) => (name === 'api.corp.test' ? ['127.0.0.1'] : []);
  let host: HostCommand;
  let port: number;
  let proxyPort: number;
  let tunnels: string[][];

  const python = () => ({
    command: host.command,
    readable: [path.join(host.command, '../..'), host.args.at(-1)!],
  });
  const get = (client: Client, url: string): Options => {
    const source = `url = "${url}"\n${CLIENTS[client]}`;
    if (client === 'fetch') return { command: process.execPath, args: ['-e', source] };
    return { ...python(), args: ['-I', '-c', source] };
  };

  beforeAll(async () => {
    host = await preparePythonHost(readSettings(process.env));
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=DNS:*.corp.test';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', certificate], {
      stdio: 'ignore',
    });
    const identity = { key: readFileSync(key), cert: readFileSync(certificate) };
    port = await listen(createServer(identity, (_request, response) => response.end('hello')));

    const proxy = createProxy().on('connect', ({ url = '', headers }, socket) => {
      tunnels.push([url, atob(headers['proxy-authorization']?.slice('Basic '.length) ?? '')]);
      socket.on('error', () => {});
      if (url.startsWith('blocked')) return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
    });
    proxyPort = await listen(proxy);
  });
  beforeEach(() => {
    tunnels = [];
  });

  describe.each(KERNELS)('under %s', (_name, environment) => {
    const bench = useBench({ ...environment, NODE_EXTRA_CA_CERTS: certificate }, lookup);

    test('the Python host serves a tool, which reaches only what it was granted', async () => {
      const source = `import httpx
class Tools:
    async def get(self, url: str) -> str:
        try: return (await httpx.AsyncClient().get(url)).text
        except httpx.ConnectError: return "refused"`;
      const egress = [`api.corp.test:${port}`, `127.0.0.1:${port}`];
      const { channel, kill } = bench().start('', { ...python(), args: host.args, egress });
      const send: Carrier['send'] = (sent) =>
        Number(channel.write(`${JSON.stringify([0, sent])}\n`));
      const session = new Session({ blame: 'internal', send }, hostMethods, turnMethods);
      const unused = (): never => expect.unreachable();
      session.serve({
        event: unused,
        metadata: unused,
        ask: unused,
        conversation: unused,
        useTool: unused,
      });
      createInterface(channel).on('line', (line) =>
        session.receive(frame.parse(JSON.parse(line)[1])),
      );

      await session.call('load', { kind: 'tool', id: 'web', source, valves: {}, state: 'shared' });
      const request = { url: 'http://chat.test/', headers: {}, client: '::1' };
      const turn = { id: 'turn', user: { id: 'ana' }, model: { id: 'm' }, metadata: {}, request };
      session.note('begin', { valves: {}, userValves: {}, turn });
      const ask = (name: string) =>
        session.call('tool', { name: 'get', arguments: `{"url": "https://${name}:${port}"}` });
      expect([await ask('api.corp.test'), await ask('other.corp.test')]).toEqual([
        'hello',
        'refused',
      ]);
      kill();
    });
  });

  describe('directly', () => {
    const bench = useBench({ SSL_CERT_FILE: certificate }, lookup);

    test.each(Object.keys(CLIENTS) as Client[])(
      '%s needs a grant and nothing else',
      async (client) => {
        const grant = `api.corp.test:${port}`;
        const options = get(client, `https://${grant}`);
        const refused = await bench().run('', options);
        expect(refused).toMatchObject({ code: 1, connections: [{ allowed: false, grant }] });
        const granted = await bench().run('', { ...options, egress: [grant, `127.0.0.1:${port}`] });
        expect(granted).toMatchObject({
          stderr: '',
          stdout: 'hello',
          connections: [{ allowed: true }],
        });
      },
    );
  });

  describe('behind a proxy', () => {
    const bench = useBench(
      () => ({
        https_proxy: `worker:p%40ss@127.0.0.1:${proxyPort}`,
        NO_PROXY: 'direct.corp.test',
        NODE_EXTRA_CA_CERTS: certificate,
      }),
      lookup,
    );
    const egress = ['*.corp.test:443'];

    test.each(['requests', 'aiohttp', 'fetch'] as const)('%s is tunnelled', async (client) => {
      const outcome = await bench().run('', { ...get(client, 'https://far.corp.test'), egress });
      expect(outcome).toMatchObject({ stderr: '', stdout: 'hello' });
      expect(tunnels).toEqual([['far.corp.test:443', 'worker:p@ss']]);
    });

    test.each([
      ['a host without a grant', 'far.other.test', []],
      ['a host in NO_PROXY', 'direct.corp.test', []],
      ['a host that the proxy refuses', 'blocked.corp.test', ['blocked.corp.test:443']],
    ])('%s is not', async (_what, name, asked) => {
      const { code } = await bench().run('', { ...get('urllib', `https://${name}`), egress });
      expect([code, tunnels.map(([target]) => target)]).toEqual([1, asked]);
    });

    test('the proxy itself is out of reach', async () => {
      const probe = `socket.socket().connect(("127.0.0.1", ${proxyPort}))`;
      expect(await bench().attempt(probe, { egress })).toBe('EACCES');
    });
  });
});
