import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';

import { type Dispatcher, EnvHttpProxyAgent, fetch, type Response } from 'undici';

import type { IndexSettings, Source } from './index-settings.ts';
import { PAGE_TYPES, relink, relinkPackument } from './pages.ts';

/** Something upstream that the installer may ask for. */
type Target = Pick<Source, 'url' | 'authorization'> & { isPage: boolean; kind?: Source['kind'] };

const ROUTE = /^\/(\w+)\/(index|links|npm|file)\/(\d+)\/([^/]*)\/?$/;
const PROJECT = /^[a-z\d][\w.-]*$/i;
const NPM_PACKAGE = /^(@[a-z\d][\w.-]*%2f)?[a-z\d][\w.-]*$/i;
const CONNECTIONS_PER_HOST = 16;
/** Far more than a large resolution sees. A build script could go on asking for pages. */
const MAX_LINKS = 300_000;
const FILE_HEADERS = ['content-length', 'content-range', 'accept-ranges', 'content-type'];

/**
 * The package index as one installer sees it, on a loopback port. It relays reads of projects'
 * pages, and of the files that those link to, and nothing else. Credentials, proxy and certificates
 * stay on this side, since a package's build script can read whatever the installer knows.
 */
export class IndexGateway {
  private readonly secret = randomBytes(16).toString('hex');
  private readonly files: Target[] = [];
  private readonly server = createServer((request, reply) => void this.serve(request, reply));
  private readonly agents: Record<'checked' | 'unchecked', Dispatcher>;

  private constructor(
    private readonly settings: IndexSettings,
    private readonly report: (problem: string) => void,
  ) {
    const { proxy, tls, timeoutMs } = settings;
    const secureContext = tls();
    const agent = (rejectUnauthorized: boolean): Dispatcher =>
      new EnvHttpProxyAgent({
        ...proxy,
        proxyTunnel: false,
        proxyTls: { secureContext },
        connect: { secureContext, rejectUnauthorized },
        headersTimeout: timeoutMs,
        bodyTimeout: timeoutMs,
        connections: CONNECTIONS_PER_HOST,
      }).compose(keepingAlive);
    this.agents = { checked: agent(true), unchecked: agent(false) };
  }

  /** `report` hears why a request failed, in words that hold no secret. */
  static async open(
    settings: IndexSettings,
    report: (problem: string) => void,
  ): Promise<IndexGateway> {
    const gateway = new IndexGateway(settings, report);
    await once(gateway.server.listen(0, '127.0.0.1'), 'listening');
    return gateway;
  }

  /** The only `host:port` that the installer needs. */
  get address(): string {
    return `127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Sources on this machine, which the installer reads by itself. */
  get folders(): string[] {
    return this.settings.sources.filter(isLocal).map(({ url }) => fileURLToPath(url));
  }

  /** Options that uv and pip both understand. */
  get options(): string[] {
    const places = (kind: Source['kind']): string[] =>
      this.settings.sources.flatMap((source, number) => {
        if (source.kind !== kind) return [];
        return isLocal(source) ? source.url.href : `${this.root}/${kind}/${number}/`;
      });
    const extras = places('index');
    const main = extras.pop();
    return [
      main ? `--index-url=${main}` : '--no-index',
      ...extras.map((place) => `--extra-index-url=${place}`),
      ...places('links').map((place) => `--find-links=${place}`),
    ];
  }

  get npmOptions(): string[] {
    return this.settings.sources.map(
      ({ scope }, number) => `--${scope ? `${scope}:` : ''}registry=${this.root}/npm/${number}/`,
    );
  }

  /** An installer's message, with this gateway's URLs put in words that a person can use. */
  explain(message: string): string {
    const urls = new RegExp(`${this.root}/(index|links|npm|file)/(\\d+)`, 'g');
    return message.replace(urls, (_, kind: string, number: string) => {
      const list = kind === 'file' ? this.files : this.settings.sources;
      return list[Number(number)]?.url.host ?? '';
    });
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await Promise.all(Object.values(this.agents).map((agent) => agent.destroy()));
  }

  private get root(): string {
    return `http://${this.address}/${this.secret}`;
  }

  private async serve(request: IncomingMessage, reply: ServerResponse): Promise<void> {
    const { method = '', url = '', headers } = request;
    const target = ['GET', 'HEAD'].includes(method) ? this.targetOf(url) : undefined;
    if (!target) return void reply.writeHead(403).end();
    try {
      const response = await this.ask(target, method, headers.range);
      if (!response.ok) {
        await response.body?.cancel();
        reply.writeHead(response.status).end();
      } else if (target.isPage) {
        await this.relayPage(target, response, reply);
      } else {
        await relayFile(response, reply);
      }
    } catch (error) {
      if (reply.headersSent || reply.destroyed) return void reply.destroy();
      this.report(`Cannot read from ${target.url.host}: ${reasonOf(error)}`);
      reply.writeHead(502).end();
    }
  }

  private targetOf(path: string): Target | undefined {
    const [, secret, kind, number, name = ''] = ROUTE.exec(path) ?? [];
    if (secret !== this.secret) return undefined;
    if (kind === 'file') {
      const file = this.files[Number(number)];
      if (!file || !name.endsWith('.metadata')) return file;
      // PEP 658: a wheel's metadata lies beside it.
      const url = new URL(file.url);
      url.pathname += '.metadata';
      return { ...file, url };
    }
    const source = this.settings.sources[Number(number)];
    if (!source || source.kind !== kind || isLocal(source)) return undefined;
    if (kind === 'links') return { ...source, isPage: true };
    if (kind === 'npm' && NPM_PACKAGE.test(name)) {
      return { ...source, url: new URL(name, source.url), isPage: true };
    }
    if (!PROJECT.test(name)) return undefined;
    return { ...source, url: new URL(`${name}/`, source.url), isPage: true };
  }

  /** `fetch` drops the credentials when it follows a redirect to another origin. */
  private ask(target: Target, method: string, range?: string): Promise<Response> {
    const { url, authorization, isPage, kind } = target;
    const accept = kind === 'npm' ? 'application/json' : PAGE_TYPES;
    const isExempt = this.settings.insecureHosts.some((one) =>
      [url.host, url.hostname].includes(one),
    );
    return fetch(url, {
      method,
      dispatcher: this.agents[isExempt ? 'unchecked' : 'checked'],
      headers: {
        ...(authorization && { authorization }),
        ...(isPage ? { accept } : { 'accept-encoding': 'identity' }),
        ...(range && !isPage && { range }),
      },
    });
  }

  private async relayPage(page: Target, response: Response, reply: ServerResponse): Promise<void> {
    const type = response.headers.get('content-type') ?? 'text/html';
    const text = await response.text();
    if (this.files.length > MAX_LINKS) throw Object.assign(new Error(), { code: 'TOO_MANY_LINKS' });
    const replace = (link: string): string => {
      const url = URL.parse(link, response.url);
      if (!url || !/^https?:$/.test(url.protocol)) return '';
      url.username = url.password = '';
      const authorization = url.origin === page.url.origin ? page.authorization : undefined;
      const number = this.files.push({ url, authorization, isPage: false }) - 1;
      return `${this.root}/file/${number}/${url.pathname.split('/').at(-1)}${url.hash}`;
    };
    const body = page.kind === 'npm' ? relinkPackument(text, replace) : relink(text, type, replace);
    reply.writeHead(200, { 'content-type': type }).end(body);
  }
}

async function relayFile(
  { status, headers, body }: Response,
  reply: ServerResponse,
): Promise<void> {
  // `fetch` undoes any content encoding, after which the sizes no longer hold.
  const names = headers.has('content-encoding') ? [] : FILE_HEADERS;
  reply.writeHead(
    status,
    Object.fromEntries([...headers].filter(([name]) => names.includes(name))),
  );
  await pipeline(body ?? [], reply);
}

/** undici hangs up after a HEAD request unless told not to, and a resolver sends hundreds. */
const keepingAlive: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (options, handler) =>
  dispatch({ ...options, reset: false }, handler);

function isLocal({ url }: Source): boolean {
  return url.protocol === 'file:';
}

/** A code where there is one, since messages may quote a URL or a page. */
function reasonOf(error: unknown): string {
  const { cause, code, name } = error as NodeJS.ErrnoException;
  if (cause) return reasonOf(cause);
  return typeof code === 'string' ? code : name;
}
