import { createHash } from 'node:crypto';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { execa } from 'execa';

import { LoopbackServer } from './loopback-server.ts';

export const REGISTRY_TOKEN = 'the-registry-token';

interface Manifest {
  name: string;
  version: string;
  [field: string]: unknown;
}

/** A private npm registry on loopback, with small packages that tests make. */
export class NpmRegistry extends LoopbackServer {
  /** By `name@version`. A test may swap a tarball's bytes. */
  readonly tarballs = new Map<string, Uint8Array>();
  private readonly releases: Manifest[] = [];

  /** Points a Penstock at this registry, and away from the developer's own. */
  get settings(): Record<string, string> {
    const inherited = Object.keys(process.env).filter((name) => /^npm_config_/i.test(name));
    return {
      ...Object.fromEntries(inherited.map((name) => [name, ''])),
      no_proxy: '127.0.0.1',
      npm_config_userconfig: '/dev/null',
      npm_config_registry: `http://${this.host}/`,
      [`npm_config_//${this.host}/:_authToken`]: REGISTRY_TOKEN,
    };
  }

  /** An ES module with this code. */
  async publish(fields: Manifest, code: string): Promise<void> {
    const manifest = { type: 'module', exports: { import: './index.js' }, ...fields };
    const folder = await mkdtemp(path.join(tmpdir(), 'penstock-package-'));
    await mkdir(path.join(folder, 'package'));
    await writeFile(path.join(folder, 'package/package.json'), JSON.stringify(manifest));
    await writeFile(path.join(folder, 'package/index.js'), code);
    const { stdout } = await execa('tar', ['cz', 'package'], { cwd: folder, encoding: 'buffer' });
    await rm(folder, { recursive: true });

    const id = `${manifest.name}@${manifest.version}`;
    const integrity = `sha512-${createHash('sha512').update(stdout).digest('base64')}`;
    this.tarballs.set(id, stdout);
    this.releases.push({ ...manifest, dist: { tarball: `http://${this.host}/${id}`, integrity } });
  }

  protected serve({ url = '', headers }: IncomingMessage, reply: ServerResponse): void {
    const name = decodeURIComponent(url.slice(1));
    const releases = this.releases.filter((release) => release.name === name);
    if (headers.authorization !== `Bearer ${REGISTRY_TOKEN}`) reply.writeHead(401).end();
    else if (this.tarballs.has(name)) reply.end(this.tarballs.get(name));
    else if (releases.length === 0) reply.writeHead(404).end();
    else {
      const versions = Object.fromEntries(releases.map((release) => [release.version, release]));
      const tags = { latest: releases.at(-1)!.version };
      reply.setHeader('content-type', 'application/json');
      reply.end(JSON.stringify({ name, versions, 'dist-tags': tags }));
    }
  }
}
