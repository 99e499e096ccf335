import type { Grant } from '@penstock/api/imports';

import type { Courier } from './courier.ts';
import { chatOf } from './open-webui/chats.ts';
import { fileOf, knowledgeOf, memoryOf, noteOf } from './open-webui/content.ts';
import type { Database } from './open-webui/database.ts';
import { leftBehind } from './open-webui/left-behind.ts';
import { modelOf } from './open-webui/models.ts';
import { groupOf, membersByGroup, signOnProvider, userOf } from './open-webui/people.ts';
import { pluginOf, userValvesIn, valvesOf } from './open-webui/plugins.ts';
import { type Note, objectIn, type Row, rowsOf, textsIn, Unmovable } from './open-webui/rows.ts';
import { connectionOf, connectionsIn, toolServerOf, toolServersIn } from './open-webui/servers.ts';
import type { Principals } from './open-webui/sharing.ts';
import { PLUGIN_KINDS, type Plugins } from './plugins.ts';
import type { Report } from './report.ts';

interface Choices {
  pluginsOnly?: boolean;
  uploads?: string;
  signOn?: string;
  issuer: string | null;
}

/** Goes through a database, each thing after those that it refers to. */
export class Installation {
  private readonly lostFiles = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly principals: Principals,
    private readonly courier: Courier,
    private readonly plugins: Plugins,
    private readonly report: Report,
    private readonly choices: Choices,
  ) {}

  async move(): Promise<void> {
    if (this.choices.pluginsOnly) return this.movePlugins();
    const members = await this.people();
    await this.movePlugins();
    await this.userValves();
    await this.servers();
    await this.models(members);
    await this.content();
    for (const [what, count] of await leftBehind(this.database)) {
      this.report.leaveBehind(what, count);
    }
  }

  private async people(): Promise<Map<string, string[]>> {
    const { database, principals, courier, choices } = this;
    const provider = signOnProvider(await database.setting('oauth.provider_url'), choices);
    await courier.send(
      'user',
      await database.table('user'),
      async (row, note) => {
        const [auth] = await database.where('auth', { id: row['id'] });
        return userOf(row, auth, provider, note);
      },
      (result) => principals.learn('user', result),
    );

    if ((await database.setting('ui.enable_login_form')) === false) {
      this.report.warn(
        'Open WebUI had no password form. Set PENSTOCK_PASSWORD_SIGN_IN=off, or old passwords work again.',
      );
    }

    const groups = await database.where('group');
    const members = membersByGroup(groups, await database.where('group_member'));
    await courier.send(
      'group',
      rowsOf(groups),
      (row, note) => groupOf(row, members, principals, note),
      (result) => principals.learn('group', result),
    );
    return members;
  }

  private async movePlugins(): Promise<void> {
    const startOn = new Set(
      (await this.database.where('model')).flatMap(({ meta }) => textsIn(meta, 'defaultFilterIds')),
    );
    await this.plugins.move({
      rows: (kind) => this.database.where(kind),
      itemOf: async (kind, row, note) => {
        const grants = kind === 'tool' ? await this.grantsOn('tool', row, note) : [];
        const plugin = pluginOf(row, grants, this.principals);
        return { ...plugin, startsOn: startOn.has(plugin.id) };
      },
    });
  }

  private async userValves(): Promise<void> {
    const { database, principals, courier } = this;
    for (const kind of PLUGIN_KINDS) {
      const installed = new Set((await database.where(kind)).map(({ id }) => id));
      const rows = userValvesIn(await database.table('user'), kind);
      await courier.send(`${kind}_user_valves`, { rows }, ({ pluginId, userId, valves }) => {
        if (!installed.has(pluginId)) return this.passOver('valves of deleted plugins');
        const owner = principals.owner({ user_id: userId });
        if (!this.plugins.hasMoved(kind, pluginId))
          throw new Unmovable('Its plugin has not been moved.');
        return { id: `${pluginId}/${owner}`, valves: valvesOf(valves) };
      });
    }
  }

  private async servers(): Promise<void> {
    const { database, principals, courier, report } = this;
    const connections = await connectionsIn(database);
    if (connections.length === 0) {
      report.warn(
        "The database has no connections. Those in Open WebUI's environment are not seen.",
      );
    }
    await courier.send('connection', rowsOf(connections), connectionOf);
    await courier.send('tool_server', rowsOf(await toolServersIn(database)), (row, note) =>
      toolServerOf(row, principals, !database.has('access_grant'), note),
    );
  }

  private async models(members: Map<string, string[]>): Promise<void> {
    const { database, principals } = this;
    const { lostFilters } = this.plugins;
    const rows = await database.where('model');
    const admins = (await database.where('user', { role: 'admin' })).map(({ id }) => String(id));
    const grantsOn = (row: Row): Promise<Grant[]> => database.grantsOn('model', row);
    // Releases with the table of grants let people use a preset only if they may use its base.
    const needsBase = database.has('access_grant');
    const context = { rows, admins, members, principals, lostFilters, grantsOn, needsBase };
    await this.courier.send('model', rowsOf(rows), (row, note) => modelOf(row, context, note));
  }

  private async content(): Promise<void> {
    const { database, principals, courier, report, lostFiles } = this;
    await courier.send(
      'file',
      await database.table('file'),
      (row) => fileOf(row, principals, this.choices.uploads),
      ({ id, outcome, target }) => outcome === 'failed' && !target && lostFiles.add(id),
    );
    const thatMoved = (ids: string[], note: Note): string[] => {
      const lost = ids.filter((id) => lostFiles.has(id));
      if (lost.length > 0) note(`It lacks files that were not moved: ${lost.join(', ')}.`);
      return ids.filter((id) => !lostFiles.has(id));
    };

    await courier.send('knowledge', await database.table('knowledge'), async (row, note) => {
      const fileIds = database.has('knowledge_file')
        ? (await database.where('knowledge_file', { knowledge_id: row['id'] })).map((entry) =>
            String(entry['file_id']),
          )
        : textsIn(row['data'], 'file_ids');
      const grants = await this.grantsOn('knowledge', row, note);
      return knowledgeOf(row, principals, grants, thatMoved(fileIds.toSorted(), note));
    });
    await courier.send('chat', await database.table('chat'), (row, note) => {
      if (String(row['user_id']).startsWith('shared-')) {
        return this.passOver('links to shared chats');
      }
      if (objectIn(row, 'meta')['internal']) return this.passOver('internal chats');
      if (row['folder_id']) report.leaveBehind("chats' places in folders");
      const chat = chatOf(row, principals.owner(row));
      return { ...chat, fileIds: thatMoved(chat.fileIds, note) };
    });
    await courier.send('memory', await database.table('memory'), (row) =>
      memoryOf(row, principals),
    );
    await courier.send('note', await database.table('note'), async (row, note) =>
      noteOf(row, principals, await this.grantsOn('note', row, note)),
    );
  }

  private passOver(what: string): undefined {
    this.report.leaveBehind(what);
  }

  private async grantsOn(type: string, row: Row, note: Note): Promise<Grant[]> {
    return this.principals.translate(await this.database.grantsOn(type, row), note);
  }
}
