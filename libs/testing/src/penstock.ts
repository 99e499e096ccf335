import { type Account, Client } from './client.ts';
import {
  Deployment,
  type DeploymentOptions,
  type Part,
  startAll,
  type Topology,
} from './deployment.ts';
import type { Loose } from './loose.ts';
import { MODEL, MODEL_KEY, ScriptedModel } from './model/scripted-model.ts';
import { type Access, Plugin, type PluginOptions, sharing } from './plugins.ts';
import { runSql } from './sql.ts';
import { Witness } from './witness.ts';

export const ADMIN = { email: 'admin@example.com', password: 'the administrator password' };

type Undo = () => unknown;
type AuditItem = Record<'action' | 'hook' | 'outcome' | 'turn_id', string>;
type AuditPage = { items: Loose[]; next: string | null };

/** A running Penstock and its scripted model, driven from outside as its users would. */
export class Penstock {
  model!: ScriptedModel;
  witness!: Witness;
  deployment!: Deployment;
  admin!: Client;
  anonymous!: Client;
  private undos: Undo[] = [];
  private isSpent = false;
  private namesGiven = 0;

  constructor(private readonly options: DeploymentOptions) {}

  get topology(): Topology {
    return this.options.topology;
  }

  get dataDir(): string {
    return this.deployment.dataDir;
  }

  async open(): Promise<void> {
    try {
      await this.launch();
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  /** Also serves after an `open` that failed half-way. */
  async close(): Promise<void> {
    await this.deployment?.close();
    await this.model?.close();
    this.witness?.close();
  }

  async signIn({ email, password }: Pick<Account, 'email' | 'password'>): Promise<Client> {
    const session = await this.anonymous.post<Account>('/api/v1/auths/signin', { email, password });
    return new Client(this.deployment.urls, { ...session, password });
  }

  withToken(token: string): Client {
    return new Client(this.deployment.urls, { token });
  }

  async addUser({ role = 'user', name = this.newName('user'), email = '' } = {}): Promise<Client> {
    const password = `the password of ${name}`;
    const form = { name, role, password, email: email || `${this.newName('user')}@example.com` };
    const session = await this.admin.post<Account>('/api/v1/auths/add', form);
    return new Client(this.deployment.urls, { ...session, password });
  }

  addGroup(...members: { id: string }[]): Promise<{ id: string; name: string }> {
    const form = { name: this.newName('group'), user_ids: members.map(({ id }) => id) };
    return this.admin.post('/api/v1/groups/create', form);
  }

  /** A preset over the scripted model, public unless told otherwise. Gives its id. */
  async addPreset(
    fields: { id?: string; access?: Access } & Record<string, unknown> = {},
  ): Promise<string> {
    const { id = this.newName('preset'), access = 'public', ...rest } = fields;
    const form = { id, name: id, base_model_id: MODEL, meta: {}, params: {}, ...sharing(access) };
    await this.admin.post('/api/v1/models/create', { ...form, ...rest });
    this.defer(() => this.admin.request('POST', '/api/v1/models/model/delete', { id }));
    return id;
  }

  installTool(source: string, options: PluginOptions = {}): Promise<Plugin> {
    return this.install('tool', source, options);
  }

  installFilter(source: string, options: PluginOptions = {}): Promise<Plugin> {
    return this.install('filter', source, { active: true, global: true, ...options });
  }

  installPipe(source: string, options: PluginOptions = {}): Promise<Plugin> {
    return this.install('pipe', source, { active: true, ...options });
  }

  /** An action or an `Event` function. */
  installFunction(source: string, options: PluginOptions = {}): Promise<Plugin> {
    return this.install('function', source, { active: true, global: true, ...options });
  }

  /** Every matching record, oldest first. */
  async audit(
    query: { turn_id?: string; plugin_id?: string; action?: string } = {},
  ): Promise<Loose[]> {
    const search = new URLSearchParams(query);
    const items: unknown[] = [];
    for (;;) {
      const page = await this.admin.get<AuditPage>(`/api/v1/audit?${search.toString()}`);
      items.push(...(page.items as AuditItem[]).filter((item) => query.action || isInOrder(item)));
      if (!page.next) return items.toReversed();
      search.set('cursor', page.next);
    }
  }

  /** The newest turn's records, each as `action[:hook] outcome`, sorted. */
  async lastTurn(): Promise<string[]> {
    const page = await this.admin.get<{ items: AuditItem[] }>('/api/v1/audit');
    const items = page.items.filter(isInOrder);
    const turn = items.find((item) => item.turn_id)?.turn_id;
    return items
      .filter((item) => item.turn_id === turn)
      .map(({ action, hook, outcome }) => {
        const step = /^(filter|tool)\./.test(action) ? `${action}:${hook}` : action;
        return `${step} ${outcome}`;
      })
      .toSorted();
  }

  /** Those of every service, if it is `monitored`. */
  async metrics(): Promise<string> {
    const pages = this.deployment.monitors.map(async (url) =>
      (await fetch(`${url}/metrics`)).text(),
    );
    return (await Promise.all(pages)).join('\n');
  }

  /** All that any process has written so far. */
  logs(): string {
    return this.deployment.output.join('\n');
  }

  /** Runs one statement. In the embedded topology this restarts the server. */
  sql(text: string, values: unknown[] = []): Promise<Loose[]> {
    return runSql(this.deployment, text, values);
  }

  /** For a file's last test. It spares an embedded server the start that would follow. */
  async lastSql(text: string): Promise<Loose[]> {
    this.isSpent = true;
    if (this.topology === 'embedded') await this.stop();
    return this.sql(text);
  }

  async kill(part?: Part): Promise<void> {
    await Promise.all(this.deployment.daemons(part).map((daemon) => daemon.kill()));
  }

  async stop(part?: Part): Promise<void> {
    await Promise.all(this.deployment.daemons(part).map((daemon) => daemon.stop()));
  }

  /** Starts one part, or all that is down and waits until turns can be served. */
  start(part?: Part): Promise<void> {
    return part ? startAll(this.deployment.daemons(part)) : this.deployment.revive();
  }

  async restart(part?: Part): Promise<void> {
    await this.stop(part);
    await this.start();
  }

  freeze(part?: Part): void {
    for (const daemon of this.deployment.daemons(part)) daemon.pause();
  }

  thaw(part?: Part): void {
    for (const daemon of this.deployment.daemons(part)) daemon.resume();
  }

  /** Runs `undo` when the current scope ends, latest first. */
  defer(undo: Undo): void {
    this.undos.unshift(undo);
  }

  /** Gives a function that undoes what has been done since this call. */
  beginScope(): () => Promise<void> {
    const undos: Undo[] = (this.undos = []);
    return async () => {
      if (this.isSpent) return;
      this.witness.reset();
      await this.deployment.revive();
      for (const undo of undos) await undo();
      this.model.reset();
    };
  }

  private async launch(): Promise<void> {
    this.model = await ScriptedModel.start();
    this.witness = await Witness.start();
    const settings = {
      PENSTOCK_ADMIN_EMAIL: ADMIN.email,
      PENSTOCK_ADMIN_PASSWORD: ADMIN.password,
      OPENAI_API_BASE_URL: this.model.url,
      OPENAI_API_KEY: MODEL_KEY,
      PENSTOCK_FETCH_ICONS: 'off',
      // So that one scripted error is one failed call.
      PENSTOCK_PROVIDER_RETRIES: '0',
      ...this.options.settings,
    };
    this.deployment = await Deployment.start({ ...this.options, settings });
    this.anonymous = new Client(this.deployment.urls);
    const { PENSTOCK_ADMIN_EMAIL: email, PENSTOCK_ADMIN_PASSWORD: password } = settings;
    if (email) this.admin = await this.signIn({ email, password });
  }

  private async install(type: string, source: string, options: PluginOptions): Promise<Plugin> {
    const collection = type === 'tool' ? 'tools' : 'functions';
    const plugin = new Plugin(this.admin, collection, options.id ?? this.newName(type), options);
    this.defer(() => plugin.remove());
    await plugin.install(options.witnessed ? source + this.witness.python : source);
    if (options.witnessed) await plugin.setPolicy({ egress: [this.witness.host] });
    return plugin;
  }

  /** Padded, so that names sort in the order they were given. */
  private newName(kind: string): string {
    return `${kind}_${String(++this.namesGiven).padStart(3, '0')}`;
  }
}

/** The sandbox's records come in their own time, so a test sees them only if it asks. */
function isInOrder({ action }: AuditItem): boolean {
  return !action.startsWith('sandbox.');
}
