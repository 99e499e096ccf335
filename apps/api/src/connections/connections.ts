import { isDeepStrictEqual } from 'node:util';

import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { Database } from '@penstock/db';
import { log } from '@penstock/logging';
import { Vault } from '@penstock/secrets';
import { SETTINGS, type Settings, StartupError } from '@penstock/settings';
import { z } from 'zod';

import { requireCurrent, requireWritten, revise, type Revision } from '../http/revisions.ts';
import { formOf, withEnvironment, withForm } from './connection-edits.ts';
import {
  apiKey,
  baseUrl,
  type ConnectionList,
  connectionList,
  type ConnectionsForm,
  type Provider,
} from './connection-forms.ts';

const NAME = 'connections';

const firstConnection = z
  .object({ OPENAI_API_BASE_URL: baseUrl, OPENAI_API_KEY: apiKey.default('') })
  .transform((values) => ({ url: values.OPENAI_API_BASE_URL, key: values.OPENAI_API_KEY }));

/** The OpenAI-compatible servers that models come from. */
@Injectable()
export class Connections implements OnModuleInit {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
  ) {}

  /** Whichever changed last counts: the environment, or an administrator's edit. */
  async onModuleInit(): Promise<void> {
    if (!this.settings.OPENAI_API_BASE_URL) {
      if (this.settings.OPENAI_API_KEY) log.warn('OPENAI_API_KEY needs OPENAI_API_BASE_URL too');
      return;
    }
    const { data: environment, error } = firstConnection.safeParse(this.settings);
    if (error) throw new StartupError(`Invalid settings:\n${z.prettifyError(error)}`);

    await revise(async () => {
      const stored = await this.load();
      if (isDeepStrictEqual(stored.value.environment, environment)) return;
      await this.store(withEnvironment(stored.value, environment), stored, null);
      log.info({ provider: environment.url }, 'Connected the provider at OPENAI_API_BASE_URL');
    });
  }

  async enabled(): Promise<Provider[]> {
    const { isEnabled, providers } = (await this.load()).value;
    return isEnabled ? providers.filter(({ config }) => config.enable !== false) : [];
  }

  async read(): Promise<Revision<ConnectionsForm>> {
    const { value, seal } = await this.load();
    return { value: formOf(value), seal };
  }

  update(
    form: ConnectionsForm,
    ifMatch: string | undefined,
    actor: Actor,
  ): Promise<Revision<ConnectionsForm>> {
    return revise(async () => {
      const stored = await this.load();
      requireCurrent(stored, ifMatch);
      const list = withForm(stored.value, form);
      return { value: formOf(list), seal: await this.store(list, stored, actor) };
    });
  }

  private async load(): Promise<Revision<ConnectionList>> {
    const row = await this.database.prisma.configuration.findUnique({ where: { name: NAME } });
    const value = connectionList.parse(row ? this.vault.open(row.sealed, NAME) : {});
    return { value, seal: row?.sealed ?? null };
  }

  private async store(
    list: ConnectionList,
    { seal: old }: Revision<ConnectionList>,
    actor: Actor | null,
  ): Promise<string> {
    const data = { name: NAME, sealed: this.vault.seal(list, NAME) };
    const connections = list.providers.map(({ id, url }) => ({ id, url }));
    const detail = { enabled: list.isEnabled, connections };
    await this.audit.change({ action: 'connections.update', actor, detail }, async (tx) =>
      requireWritten(
        old === null
          ? await tx.configuration.createMany({ data, skipDuplicates: true })
          : await tx.configuration.updateMany({ where: { name: NAME, sealed: old }, data }),
      ),
    );
    return data.sealed;
  }
}
