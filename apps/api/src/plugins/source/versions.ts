import { createHash } from 'node:crypto';

import { Inject, Injectable } from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import type { Prisma } from '@penstock/db';
import { SYSTEM } from '@penstock/inventory';
import { admitSource } from '@penstock/plugin-source';
import { type Description, languageOf } from '@penstock/protocol';
import { Vault } from '@penstock/secrets';
import { SETTINGS, type Settings } from '@penstock/settings';
import { v7 as uuid } from 'uuid';

import { Icons } from '../icons/icons.ts';
import { type InstalledPlugin, sealContext } from '../installed-plugin.ts';
import type { Runnable } from '../plugin-catalogue.ts';
import { PluginInspector } from '../plugin-inspector.ts';
import { Builds } from '../requirements/builds.ts';

export interface NewVersion {
  row: Prisma.PluginVersionCreateManyInput;
  description: Description;
}

type Draft = Omit<Runnable, 'hash' | 'lock'> & { createdAt: Date };

@Injectable()
export class Versions {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly vault: Vault,
    private readonly inspector: PluginInspector,
    private readonly builds: Builds,
    private readonly icons: Icons,
  ) {}

  /** Proves that the source loads, with the packages, valves and policy it would have. */
  async prepare(plugin: Draft, source: string, author: Actor | null): Promise<NewVersion> {
    const manifest = admitSource(source, this.settings);

    const hash = createHash('sha256').update(source).digest('hex');
    const draft = { ...plugin, hash, language: languageOf(source), source };
    const lock = await this.builds.lockFor(draft, manifest['requirements'], author);
    const description = await this.inspector.describe({ ...plugin, hash, lock }, source, author);
    const code = {
      hash,
      lock,
      manifest,
      description: await this.icons.keep(description, manifest, source),
    };
    return this.versionOf({ ...plugin, ...code }, source, author);
  }

  /** A version of code that is known to load. */
  versionOf(
    plugin: Draft & Pick<InstalledPlugin, 'hash' | 'lock' | 'manifest' | 'description'>,
    source: string,
    author: Actor | null,
  ): NewVersion {
    const { hash, lock, manifest, description } = plugin;
    const row = {
      id: uuid(),
      kind: plugin.kind,
      pluginId: plugin.id,
      installedAt: plugin.createdAt,
      hash,
      lockHash: lock,
      manifest,
      sealedSource: this.vault.seal(source, sealContext(plugin, 'source')),
      sealedDescription: this.vault.seal(description, sealContext(plugin, 'description')),
      authorId: author?.id ?? SYSTEM,
    };
    return { row, description };
  }
}
