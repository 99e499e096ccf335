import { isDeepStrictEqual } from 'node:util';

import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { log } from '@penstock/logging';
import { SETTINGS, type Settings, StartupError } from '@penstock/settings';
import { z } from 'zod';

import { SealedSettings } from '../configuration/sealed-settings.ts';
import { requireCurrent, revise, type Revision } from '../http/revisions.ts';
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

/** The servers that models come from. */
@Injectable()
export class Connections implements OnModuleInit {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly stored: SealedSettings,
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

  async all(): Promise<Provider[]> {
    return (await this.load()).value.providers;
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

  private load(): Promise<Revision<ConnectionList>> {
    return this.stored.read(NAME, connectionList);
  }

  private store(
    list: ConnectionList,
    { seal }: Revision<ConnectionList>,
    actor: Actor | null,
  ): Promise<string> {
    const connections = list.providers.map(({ id, url }) => ({ id, url }));
    const detail = { enabled: list.isEnabled, connections };
    return this.audit.change({ action: 'connections.update', actor, detail }, (tx) =>
      this.stored.write(tx, NAME, list, seal),
    );
  }
}
