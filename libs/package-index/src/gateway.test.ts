import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';

import fc from 'fast-check';
import { afterAll, expect, onTestFinished, test } from 'vitest';

import { IndexGateway, readIndexSettings } from './index.ts';
import { relink } from './pages.ts';

const HOME = mkdtempSync(path.join(tmpdir(), 'penstock-home-'));
afterAll(() => rmSync(HOME, { recursive: true }));

async function listen(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A server that notes each request as its path and its credentials. */
async function upstream(answer: RequestListener) {
  const seen: string[] = [];
  const server = createServer((request, reply) => {
    seen.push(`${request.url} ${atob(request.headers.authorization?.slice(6) ?? '')}`.trim());
    answer(request, reply);
  });
  return { seen, host: await listen(server) };
}

async function gatewayWith(env: Record<string, string>) {
  const problems: string[] = [];
  const settings = readIndexSettings(
    {
      HOME,
      PIP_CONFIG_FILE: '/dev/null',
      UV_NO_CONFIG: '1',
      ...env,
    },
    () => expect.unreachable(),
  );
  const gateway = await IndexGateway.open(settings, (problem) => problems.push(problem));
  onTestFinished(() => gateway.close());
  return { gateway, problems, index: gateway.options[0]!.replace('--index-url=', '') };
}

const textAt = async (url: string, init?: RequestInit) => (await fetch(url, init)).text();

test('credentials go to the index alone, and the installer sees none', async () => {
  const store = await upstream((request, reply) => reply.end(`stored ${request.headers.range}`));
  const origin = await upstream(({ url }, reply) => {
    if (url === '/moved.whl') reply.writeHead(302, { location: `http://${store.host}/moved.whl` });
    const links = `<a href="../../a.whl?key=hunter2&amp;b#sha256=00">a</a> <a href='/moved.whl'>b</a>
      <a data-requires-python=">=3" href="http://${store.host}/c.whl">c</a>`;
    reply.end(url === '/simple/a/' ? links : 'own');
  });
  const { gateway, index } = await gatewayWith({
    UV_INDEX_URL: `http://me:hunter2@${origin.host}/simple`,
  });

  const page = await textAt(`${index}a/`);
  expect(page + gateway.options.join()).not.toContain('hunter2');
  const [own, moved, elsewhere] = [...page.matchAll(/href="(.*?)"/g)].map((match) => match[1]!);
  expect(own).toMatch(/\/a\.whl#sha256=00$/);
  expect(await textAt(own!.replace('#', '.metadata#'))).toBe('own');
  expect(await textAt(moved!)).toBe('stored undefined');
  expect(await textAt(elsewhere!, { headers: { range: 'bytes=0-9' } })).toBe('stored bytes=0-9');

  expect(origin.seen).toEqual([
    '/simple/a/ me:hunter2',
    '/a.whl.metadata?key=hunter2&b me:hunter2',
    '/moved.whl me:hunter2',
  ]);
  expect(store.seen).toEqual(['/moved.whl', '/c.whl']);
  expect(gateway.explain(`Failed: ${elsewhere}`)).toBe(`Failed: ${store.host}/c.whl`);
});

test("only projects' pages and their files can be read", async () => {
  const origin = await upstream((_, reply) => reply.writeHead(401).end('Bad password hunter2'));
  const { gateway, index } = await gatewayWith({ UV_INDEX_URL: `http://${origin.host}/simple` });
  const refused = await Promise.all([
    fetch(`${index}a/`, { method: 'POST' }),
    fetch(`${index}..%2Fadmin/`),
    fetch(`${index}a/b/`),
    fetch(index.replace('/index/', '/links/')),
    fetch(`${index.replace('/index/', '/file/')}a.whl`),
    fetch(`http://${gateway.address}/other/index/0/a/`),
  ]);
  expect(refused.map(({ status }) => status)).toEqual(refused.map(() => 403));
  expect(origin.seen).toEqual([]);

  const denied = await fetch(`${index}a/`);
  expect([denied.status, await denied.text()]).toEqual([401, '']);
});

test('requests for many files share connections', async () => {
  const sockets = new Set<unknown>();
  const origin = await upstream(({ socket }, reply) => {
    sockets.add(socket);
    reply.setHeader('content-length', 14).end('<a href=a.whl>');
  });
  const { index } = await gatewayWith({ UV_INDEX_URL: `http://${origin.host}` });
  const [, file] = /"(.*)"/.exec(await textAt(`${index}a/`))!;
  await Promise.all(Array.from({ length: 50 }, () => fetch(file!, { method: 'HEAD' })));
  expect(origin.seen).toHaveLength(51);
  expect(sockets.size).toBeLessThanOrEqual(16);
});

test('an index with a private authority is reached, directly or through a proxy', async () => {
  const [key, cert] = [path.join(HOME, 'key.pem'), path.join(HOME, 'cert.pem')];
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=index
    -addext subjectAltName=IP:127.0.0.1 -keyout ${key} -out ${cert}`;
  execFileSync('openssl', request.split(/\s+/), { stdio: 'ignore' });
  const identity = { key: readFileSync(key), cert: readFileSync(cert) };
  const host = await listen(createTlsServer(identity, (_, reply) => reply.end('page')));

  const tunnels: unknown[] = [];
  const proxy = createServer().on('connect', ({ url, headers }, socket) => {
    tunnels.push([url, headers['proxy-authorization']]);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = connect(Number(host.split(':')[1]), '127.0.0.1');
    socket
      .on('error', () => {})
      .pipe(onward.on('error', () => {}))
      .pipe(socket);
  });
  const HTTPS_PROXY = `http://me:pw@${await listen(proxy)}`;
  const outcome = async (env: Record<string, string>) => {
    const { index, problems } = await gatewayWith({ PIP_INDEX_URL: `https://${host}`, ...env });
    return (await textAt(`${index}a/`)) || problems.join();
  };

  expect(await outcome({})).toBe(`Cannot read from ${host}: DEPTH_ZERO_SELF_SIGNED_CERT`);
  expect(await outcome({ PIP_TRUSTED_HOST: '127.0.0.1' })).toBe('page');
  expect(await outcome({ PIP_CERT: cert, HTTPS_PROXY, NO_PROXY: '127.0.0.1' })).toBe('page');
  expect(tunnels).toEqual([]);
  expect(await outcome({ SSL_CERT_FILE: cert, HTTPS_PROXY })).toBe('page');
  expect(tunnels).toEqual([[host, `Basic ${btoa('me:pw')}`]]);
});

test('a link survives either form of page', () => {
  const linksIn = (page: string, type: string) => {
    const links: string[] = [];
    relink(page, type, (link) => String(links.push(link)));
    return links;
  };
  const pages = { 'text/html': '<a href=x>a</a>', 'application/json': '{"files":[{"url":"x"}]}' };
  fc.assert(
    fc.property(fc.string(), fc.constantFrom(...Object.entries(pages)), (link, [type, page]) => {
      expect(
        linksIn(
          relink(page, type, () => link),
          type,
        ),
      ).toEqual([link]);
    }),
    { seed: 3 },
  );
});
