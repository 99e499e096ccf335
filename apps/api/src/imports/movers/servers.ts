import { withForm } from '../../connections/connection-edits.ts';
import type { ConnectionsForm } from '../../connections/connection-forms.ts';
import type { Connections } from '../../connections/connections.ts';
import type { ProviderLists } from '../../connections/provider-lists.ts';
import { tagOf } from '../../http/revisions.ts';
import { formOf } from '../../tool-servers/server-edits.ts';
import type { ServerRegistry } from '../../tool-servers/server-registry.ts';
import type { Item } from '../import-forms.ts';
import type { ServiceMover } from '../mover.ts';

type Connection = Omit<Item<'connection'>, 'id'>;

const idOf = ({ url, config }: Connection): string => `${url} ${config.prefix_id ?? ''}`.trim();

export function connectionMover(
  connections: Connections,
  lists: ProviderLists,
): ServiceMover<Item<'connection'>> {
  return {
    states: async () => (await connections.all()).map((one) => ({ ...one, id: idOf(one) })),
    check: (item) => withForm({ isEnabled: true, providers: [] }, listing([item])),
    async save(item, { actor }) {
      const stored = await connections.read();
      const { OPENAI_API_BASE_URLS: urls, OPENAI_API_KEYS, OPENAI_API_CONFIGS } = stored.value;
      const present = urls.map((url, at) => {
        return { url, key: OPENAI_API_KEYS![at]!, config: OPENAI_API_CONFIGS![at]! };
      });
      const at = present.findIndex((one) => idOf(one) === item.id);
      await connections.update(listing(putAt(present, at, item)), tagOf(stored.seal), actor);
      // A Pipelines server's filters apply from now on, even if it is down by the first turn.
      await lists.pipelinesServers();
    },
  };
}

export function toolServerMover(registry: ServerRegistry): ServiceMover<Item<'tool_server'>> {
  return {
    states: async () => (await registry.read()).value,
    async save({ id, server }, { actor }) {
      const stored = await registry.read();
      const at = stored.value.findIndex((one) => one.id === id);
      await registry.update(putAt(stored.value.map(formOf), at, server), tagOf(stored.seal), actor);
    },
  };
}

function listing(connections: Connection[]): ConnectionsForm {
  return {
    OPENAI_API_BASE_URLS: connections.map(({ url }) => url),
    OPENAI_API_KEYS: connections.map(({ key }) => key),
    OPENAI_API_CONFIGS: Object.fromEntries(connections.map(({ config }, at) => [at, config])),
  };
}

function putAt<Member>(list: Member[], at: number, member: Member): Member[] {
  return at < 0 ? [...list, member] : list.with(at, member);
}
