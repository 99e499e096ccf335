import type { JsonObject } from '@penstock/protocol';

import { print } from '../output.ts';
import { counterpartOf, type Installed, listPlugins, pathOf, save } from '../plugins.ts';
import { Refusal, type Server } from '../server.ts';
import { fieldChanges, grantsOf, type Group, hasOtherSource, sameGrants } from './differences.ts';
import { readWishes, type Wish } from './wishes.ts';

export interface ApplyOptions {
  dryRun?: boolean;
  prune?: boolean;
  json?: boolean;
}

interface Report {
  id: string;
  changes: string[];
  error?: string;
}

/** Makes the server's plugins match a folder. One that fails does not hold up the others. */
export async function apply(
  server: Server,
  folder: string,
  options: ApplyOptions,
): Promise<boolean> {
  const wishes = await readWishes(folder);
  const [installed, groups] = await Promise.all([
    listPlugins(server),
    server.get<Group[]>('/api/v1/groups/'),
  ]);
  const plans = wishes.map((wish) => ({
    wish,
    grants: grantsOf(wish, groups),
    plugin: counterpartOf(wish, installed),
  }));

  const reports: Report[] = [];
  const attempt = async (id: string, work: (matcher: Matcher) => Promise<void>): Promise<void> => {
    const report: Report = { id, changes: [] };
    await work(new Matcher(server, report.changes, options)).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      report.error = error.message;
    });
    reports.push(report);
    const changes = report.changes.join(', ') || (report.error ? '' : 'unchanged');
    if (!options.json) print(id, changes, report.error && `FAILED: ${report.error}`);
  };
  for (const { wish, plugin, grants } of plans) {
    await attempt(wish.id, (matcher) => matcher.match(wish, grants, plugin));
  }

  // What failed may have been meant to take the place of a filter that would now go.
  const prunes = options.prune && reports.every(({ error }) => !error);
  const others = installed.filter(
    (one) => one.user_id !== 'system' && !plans.some(({ plugin }) => plugin === one),
  );
  for (const plugin of prunes ? others : [])
    await attempt(plugin.id, (matcher) => matcher.remove(plugin));

  if (options.json) console.log(JSON.stringify(reports));
  else if (options.dryRun) print('This was a dry run: nothing has changed.');
  return reports.every(({ error }) => !error);
}

/** Brings one plugin into line, and lists each change once it is made. */
class Matcher {
  constructor(
    private readonly server: Server,
    private readonly changes: string[],
    private readonly options: ApplyOptions,
  ) {}

  /** Policy comes before the source, which may need it to load. Others get to use the plugin last. */
  async match(wish: Wish, grants: Installed['access_grants'], existing?: Installed): Promise<void> {
    const { server } = this;
    let plugin = existing ?? (await this.change('create', () => save(server, wish)));
    if (!plugin) return;
    const path = pathOf(plugin);
    await this.matchFields('policy', wish.policy, `${path}/policy/choices`, `${path}/policy`);
    if (existing && hasOtherSource(wish, existing)) {
      plugin = (await this.change('source', () => save(server, wish, existing))) ?? plugin;
    }
    if (plugin.pending_version_id)
      throw new Refusal(409, 'Its source waits for approval. Apply again after that.');
    await this.matchFields('valves', wish.valves, `${path}/valves`, `${path}/valves/update`);

    const post = (what: string, route: string, body?: object): Promise<unknown> =>
      this.change(what, () => server.post(path + route, body));
    if (wish.name && wish.name !== plugin.name) await post('name', '/update', { name: wish.name });
    if (!sameGrants(grants, plugin.access_grants))
      await post('sharing', '/access/update', { access_grants: grants });
    if (wish.global !== (plugin.is_global ?? false)) await post('global', '/toggle/global');
    if (wish.active !== plugin.is_active) await post(wish.active ? 'on' : 'off', '/toggle');
  }

  async remove(plugin: Installed): Promise<void> {
    await this.change('delete', () => this.server.delete(`${pathOf(plugin)}/delete`));
  }

  private async matchFields(
    what: string,
    wanted: JsonObject,
    from: string,
    to: string,
  ): Promise<void> {
    const { names, form } = fieldChanges(
      wanted,
      (await this.server.get<JsonObject | null>(from)) ?? {},
    );
    if (Object.keys(form).length > 0 && !this.options.dryRun) await this.server.post(to, form);
    this.changes.push(...names.map((name) => `${what}.${name}`));
  }

  private async change<Result>(
    what: string,
    make: () => Promise<Result>,
  ): Promise<Result | undefined> {
    const result = this.options.dryRun ? undefined : await make();
    this.changes.push(what);
    return result;
  }
}
