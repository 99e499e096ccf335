import { randomUUID } from 'node:crypto';

import { BadRequestException } from '@nestjs/common';
import type { Connection } from '@penstock/protocol';

import { PLACEHOLDER } from '../secrets/index.ts';
import { connectionOf } from './addresses.ts';
import type { ConnectionList, ConnectionsForm, Provider } from './connection-forms.ts';

export function formOf({ isEnabled, providers }: ConnectionList): ConnectionsForm {
  return {
    ENABLE_OPENAI_API: isEnabled,
    OPENAI_API_BASE_URLS: providers.map(({ url }) => url),
    OPENAI_API_KEYS: providers.map(({ key }) => key && PLACEHOLDER),
    OPENAI_API_CONFIGS: Object.fromEntries(
      providers.map(({ id, config }, index) => [index, { ...config, connection_id: id }]),
    ),
  };
}

/** A key that is left out or is a placeholder is kept, but only ever for the URL it was given for. */
export function withForm(list: ConnectionList, form: ConnectionsForm): ConnectionList {
  const { OPENAI_API_BASE_URLS: urls, OPENAI_API_KEYS: keys, OPENAI_API_CONFIGS: configs } = form;
  const unclaimed = new Set(list.providers);

  const providers = urls.map((url, index): Provider => {
    const { connection_id: id, ...given } = configs?.[index] ?? {};
    const config = configs ? given : undefined;
    // One URL may be connected several times, with different keys, and told apart by id or prefix.
    const candidates = [...unclaimed].filter((provider) => provider.url === url);
    const old =
      candidates.find((provider) => provider.id === id) ??
      candidates.find((provider) => config && provider.config.prefix_id === config.prefix_id) ??
      candidates[0];
    if (old) unclaimed.delete(old);

    const key = keys?.[index] ?? ((old ?? list.providers[index])?.key ? PLACEHOLDER : '');
    if (key === PLACEHOLDER && !old) {
      throw new BadRequestException(`The connection to ${url} is new, so send its key again.`);
    }
    const provider = {
      id: old?.id ?? randomUUID(),
      url,
      key: old && key === PLACEHOLDER ? old.key : key,
      config: config ?? old?.config ?? {},
    };
    if (connectionOf(provider).api === 'azure' && !provider.config.model_ids?.length) {
      throw new BadRequestException(
        `Azure lists no deployments. Give ${url} their names as model_ids.`,
      );
    }
    return provider;
  });
  return { ...list, isEnabled: form.ENABLE_OPENAI_API ?? list.isEnabled, providers };
}

/** Repoints the connection that the environment made, or adds one if that has been removed. */
export function withEnvironment(list: ConnectionList, environment: Connection): ConnectionList {
  const at = (url?: string): Provider | undefined => list.providers.find((one) => one.url === url);
  const old = at(environment.url) ?? at(list.environment?.url);
  const providers = old
    ? list.providers.map((one) => (one === old ? { ...old, ...environment } : one))
    : [{ id: randomUUID(), config: {}, ...environment }, ...list.providers];
  return { ...list, providers, environment };
}
