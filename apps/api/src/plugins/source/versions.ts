import { createHash } from 'node:crypto';

import { Inject, Injectable } from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import type { Prisma } from '@penstock/db';
import { admitSource } from '@penstock/plugin-source';
import { type Description, languageOf } from '@penstock/protocol';
import { Vault } from '@penstock/secrets';
import { SETTINGS, type Settings } from '@penstock/settings';
import { v7 as uuid } from 'uuid';

import { sealContext } from '../installed-plugin.ts';
import type { Runnable } from '../plugin-catalogue.ts';
import { PluginInspector } from '../plugin-inspector.ts';
import { Builds } from '../requirements/builds.ts';

/** The author and owner of what Penstock installs by itself. */
const SYSTEM = 'system';

export interface NewVersion {
  row: Prisma.PluginVersionCreateManyInput;
  description: Description;
}

@Injectable()
export class Versions {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly vault: Vault,
    private readonly inspector: PluginInspector,
    private readonly builds: Builds,
  ) {}

  /** Proves that the source loads, with the packages, valves and policy it would have. */
  async prepare(
    plugin: Omit<Runnable, 'hash' | 'lock'>,
    source: string,
    author: Actor | null,
  ): Promise<NewVersion> {
    const manifest = admitSource(source, this.settings);

    const hash = createHash('sha256').update(source).digest('hex');
    const draft = { ...plugin, hash, language: languageOf(source), source };
    const lock = await this.builds.lockFor(draft, manifest['requirements'], author);
    const description = await this.inspector.describe({ ...plugin, hash, lock }, source, author);
    const row = {
      id: uuid(),
      kind: plugin.kind,
      pluginId: plugin.id,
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
