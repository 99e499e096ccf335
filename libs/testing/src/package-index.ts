import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import path from 'node:path';

import { canonicalName } from '@penstock/requirements';
import { strToU8, zipSync } from 'fflate';

import { LoopbackServer } from './loopback-server.ts';
import { type Gate, gate } from './model/steps.ts';

export const INDEX_PASSWORD = 'the-index-password';

const AUTHORIZATION = `Basic ${btoa(`builder:${INDEX_PASSWORD}`)}`;

interface Release {
  requires?: string[];
  /** The one module's source. By default it defines `VERSION`. */
  code?: string;
}

/** A private package index on loopback, with small packages that tests make. */
export class PackageIndex extends LoopbackServer {
  /** The name of each file that has been downloaded. */
  readonly downloads: string[] = [];
  /** By name. A test may swap a file's bytes. */
  readonly files = new Map<string, Uint8Array>();
  private readonly gates = new Map<string, Gate>();

  /** Points a Penstock at this index, and away from the developer's own. */
  get settings(): Record<string, string> {
    const inherited = Object.keys(process.env).filter((name) => /^(UV|PIP)_/.test(name));
    return {
      ...Object.fromEntries(inherited.map((name) => [name, ''])),
      PIP_CONFIG_FILE: '/dev/null',
      UV_NO_CONFIG: '1',
      no_proxy: '127.0.0.1',
      PIP_INDEX_URL: `http://builder:${INDEX_PASSWORD}@${this.host}/simple`,
    };
  }

  addWheel(name: string, version: string, release: Release = {}): void {
    const { requires = [], code = `VERSION = "${version}"` } = release;
    const metadata = metadataOf(name, version, requires);
    this.files.set(...wheelOf(name, version, metadata, { [`${name}.py`]: code }));
  }

  /** A package with no wheel. Its build runs `script`, and its module holds the script's `RESULT`. */
  addSource(name: string, version: string, script: string): void {
    const [wheel, bytes] = wheelOf(name, version, metadataOf(name, version, []), {});
    const folder = `${name}-${version}`;
    const backend = `import shutil, zipfile
${script}

def build_wheel(folder, *_, **__):
    with zipfile.ZipFile(shutil.copy("${wheel}", folder), "a") as wheel:
        wheel.writestr("${name}.py", f"RESULT = {RESULT!r}")
    return "${wheel}"`;
    const project =
      '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]';
    const files = {
      'pyproject.toml': strToU8(project),
      'backend.py': strToU8(backend),
      [wheel]: bytes,
    };
    this.files.set(`${folder}.zip`, zipSync({ [folder]: files }));
  }

  /** Lists what an environment holds, as wheels with metadata only, so that it can be resolved. */
  async mirror(sitePackages: string): Promise<void> {
    for (const entry of await readdir(sitePackages)) {
      const [, name, version] = /^(.+)-(.+)\.dist-info$/.exec(entry) ?? [];
      if (!name || !version) continue;
      const metadata = await readFile(path.join(sitePackages, entry, 'METADATA'), 'utf8');
      this.files.set(...wheelOf(name, version, metadata, {}));
    }
  }

  /** Holds back a project's page until the gate is opened. */
  hold(project: string): Gate {
    const held = gate();
    this.gates.set(project, held);
    return held;
  }

  protected async serve(request: IncomingMessage, reply: ServerResponse): Promise<void> {
    const [, folder, name = ''] = request.url!.split('/');
    if (request.headers.authorization !== AUTHORIZATION) return void reply.writeHead(401).end();
    if (folder === 'files') {
      this.downloads.push(name);
      return void reply.end(this.files.get(name));
    }
    await this.gates.get(name)?.(reply);
    const links = [...this.files]
      .filter(([file]) => canonicalName(file.split('-')[0]!) === name)
      .map(([file, bytes]) => {
        const hash = createHash('sha256').update(bytes).digest('hex');
        return `<a href="/files/${file}#sha256=${hash}">${file}</a>`;
      });
    reply
      .writeHead(links.length > 0 ? 200 : 404, { 'content-type': 'text/html' })
      .end(links.join(''));
  }
}

function metadataOf(name: string, version: string, requires: string[]): string {
  const fields = ['Metadata-Version: 2.1', `Name: ${name}`, `Version: ${version}`];
  return [...fields, ...requires.map((one) => `Requires-Dist: ${one}`), ''].join('\n');
}

function wheelOf(
  name: string,
  version: string,
  metadata: string,
  modules: Record<string, string>,
): [string, Uint8Array] {
  const info = `${name}-${version}.dist-info`;
  const texts = {
    ...modules,
    [`${info}/METADATA`]: metadata,
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
  };
  const record = [...Object.keys(texts), `${info}/RECORD`].map((file) => `${file},,\n`).join('');
  const files = Object.entries({ ...texts, [`${info}/RECORD`]: record });
  const zip = zipSync(Object.fromEntries(files.map(([file, text]) => [file, strToU8(text)])));
  return [`${name}-${version}-py3-none-any.whl`, zip];
}
