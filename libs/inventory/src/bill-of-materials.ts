import { randomUUID } from 'node:crypto';

import { type JsonObject, languageOf, type PluginKind } from '@penstock/protocol';
import { BaseSet, parseLock, parseNpmLock, type Pin } from '@penstock/requirements';
import { PackageURL } from 'packageurl-js';

export interface Subject {
  kind: PluginKind;
  id: string;
  hash: string;
  manifest: Record<string, string>;
  source: string;
  /** Its text. */
  lock: string | null;
}

type Component = JsonObject & { 'bom-ref': string };

const NODE_MODULES = 'node_modules/';

/** Every package that the plugin can import, in CycloneDX 1.6. */
export function billOfMaterials({ kind, id, hash, manifest, source, lock }: Subject): JsonObject {
  const found = languageOf(source) === 'python' ? pythonPackages(lock) : npmPackages(lock);
  // npm can install one version of a package in several places.
  const components = new Map(found.map((component) => [component['bom-ref'], component]));
  const plugin = {
    type: 'application',
    'bom-ref': `${kind}/${id}`,
    group: kind,
    name: id,
    version: manifest['version']?.slice(0, 1024) || hash,
    hashes: [{ alg: 'SHA-256', content: hash }],
  };
  return {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    serialNumber: `urn:uuid:${randomUUID()}`,
    version: 1,
    metadata: {
      timestamp: new Date().toISOString(),
      tools: { components: [{ type: 'application', name: 'Penstock' }] },
      component: plugin,
    },
    components: [...components.values()],
    dependencies: [{ ref: plugin['bom-ref'], dependsOn: [...components.keys()] }],
  };
}

/** A lock covers the whole environment. Without one, that is the base set. */
function pythonPackages(lock: string | null): Component[] {
  const pins: Pin[] = lock === null ? new BaseSet().pins : parseLock(lock);
  return pins.map(({ name, version, hashes, marker }) => ({
    ...library(new PackageURL('pypi', undefined, name, version)),
    hashes: hashes.map((one) => ({ alg: 'SHA-256', content: one.slice('sha256:'.length) })),
    properties: marker ? [{ name: 'penstock:marker', value: marker }] : undefined,
  }));
}

function npmPackages(lock: string | null): Component[] {
  const packages = Object.entries(lock === null ? {} : parseNpmLock(lock).packages);
  return packages
    .filter(([location]) => location !== '')
    .map(([location, { name: aliased, version, integrity }]) => {
      const installedAs = location.slice(location.lastIndexOf(NODE_MODULES) + NODE_MODULES.length);
      const [name, scope] = (aliased ?? installedAs).split('/').toReversed();
      const digest = integrity && Buffer.from(integrity.slice('sha512-'.length), 'base64');
      return {
        ...library(new PackageURL('npm', scope, name!, version)),
        hashes: digest ? [{ alg: 'SHA-512', content: digest.toString('hex') }] : undefined,
      };
    });
}

function library(url: PackageURL): Component {
  const { namespace: group, name, version } = url;
  const purl = url.toString();
  return { type: 'library', 'bom-ref': purl, group, name, version, purl };
}
