import type { Policy } from '@penstock/protocol';

import type { Client } from './client.ts';
import type { Loose } from './loose.ts';

export interface PluginOptions {
  id?: string;
  name?: string;
  valves?: object;
  policy?: Partial<Policy>;
  /** `public`, or the users and groups that may read. Private when left out. */
  access?: Access;
  active?: boolean;
  global?: boolean;
  /** Lets the source call `tell(word)`, which `penstock.witness` hears. */
  witnessed?: boolean;
}

export type Access = 'public' | { users?: { id: string }[]; groups?: { id: string }[] };

/** The form fields that give this access. */
export function sharing(access: Access | undefined): object {
  if (!access) return {};
  if (access === 'public') return { access_control: null };
  const { users = [], groups = [] } = access;
  const read = { user_ids: users.map(({ id }) => id), group_ids: groups.map(({ id }) => id) };
  return { access_control: { read } };
}

/** A tool or function, managed through the API as its administrator would. */
export class Plugin {
  /** Such as `/api/v1/tools/id/weather`. */
  readonly path: string;

  constructor(
    private readonly admin: Client,
    private readonly collection: 'tools' | 'functions',
    readonly id: string,
    private readonly options: PluginOptions,
  ) {
    this.path = `/api/v1/${collection}/id/${id}`;
  }

  async install(source: string): Promise<void> {
    const { valves, policy, active, global } = this.options;
    await this.admin.post(`/api/v1/${this.collection}/create`, this.form(source));
    if (policy) await this.setPolicy(policy);
    if (valves) await this.setValves(valves);
    if (active) await this.admin.post(`${this.path}/toggle`);
    if (global) await this.admin.post(`${this.path}/toggle/global`);
  }

  update(source: string): Promise<Loose> {
    return this.admin.post(`${this.path}/update`, this.form(source));
  }

  setValves(valves: object): Promise<Loose> {
    return this.admin.post(`${this.path}/valves/update`, valves);
  }

  setPolicy(policy: Partial<Policy>): Promise<Loose> {
    return this.admin.post(`${this.path}/policy`, policy);
  }

  /** Does nothing if the plugin is already gone. */
  async remove(): Promise<void> {
    const { status } = await this.admin.request('GET', this.path);
    if (status !== 401 && status !== 404) await this.admin.delete(`${this.path}/delete`);
  }

  private form(content: string): object {
    const { name = this.id, access } = this.options;
    return { id: this.id, name, content, meta: { description: name }, ...sharing(access) };
  }
}
